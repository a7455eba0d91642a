"""Runs the commands of the CI recipes and of the Dockerfile, as they stand there."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from ruamel.yaml import YAML

CHECKOUT = Path(__file__).parents[3]


def shell(script, **environment):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True, check=False)


def recipe(name):
    return YAML(typ="safe").load(CHECKOUT / "docs/recipes" / name)


def steps(job):
    return "\n".join(step["run"] for step in job["steps"] if step.get("run", "").startswith("utf "))


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copytree(CHECKOUT / "tests/examples/shop", tmp_path / "shop")
    monkeypatch.chdir(tmp_path / "shop")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    commit = "git -c user.name=utf -c user.email=utf@example.invalid commit --message=Save"
    shell(f"git init && git add . && {commit} && git update-ref refs/remotes/origin/main HEAD").check_returncode()


def add_hollow_test():
    Path("tests/test_hollow.py").write_text("def test_nothing():\n    assert True\n")


def test_the_github_gate_annotates_and_summarises():
    script = steps(recipe("github.yml")["jobs"]["gate"])
    assert shell(script, GITHUB_BASE_REF="main").returncode == 0
    add_hollow_test()
    failed = shell(script, GITHUB_BASE_REF="main")
    assert failed.returncode == 1
    assert "::error file=tests/test_hollow.py" in failed.stdout
    assert "1 cannot fail" in Path("summary.md").read_text()


def test_the_gitlab_gate_writes_its_report():
    add_hollow_test()
    assert (
        shell("\n".join(recipe("gitlab.yml")["utf"]["script"]), CI_MERGE_REQUEST_DIFF_BASE_SHA="HEAD").returncode == 1
    )
    assert "constant-assertion" in [issue["check_name"] for issue in json.loads(Path("code-quality.json").read_text())]


def test_the_shards_results_merge():
    jobs = recipe("github-sharded.yml")["jobs"]
    for shard in jobs["test"]["strategy"]["matrix"]["shard"]:
        shell(steps(jobs["test"]), SHARD=str(shard)).check_returncode()
        shutil.rmtree(".utf", ignore_errors=True)
    assert shell(steps(jobs["trace"])).returncode == 0
    assert "3 of 3 requirements verified" in Path("summary.md").read_text()


def test_the_images_server_answers_its_health_check():
    lines = (CHECKOUT / "server/docker/Dockerfile").read_text().splitlines()
    instructions = dict(line.split(" ", 1) for line in lines if line[:1].isupper())
    command = [*json.loads(instructions["ENTRYPOINT"]), *json.loads(instructions["CMD"])]
    on_loopback = [{"0.0.0.0": "127.0.0.1", "8765": "0"}.get(word, word) for word in command]
    with subprocess.Popen(on_loopback, env={**os.environ, "UTF_TOKEN": "right"}, stderr=subprocess.PIPE) as server:
        try:
            port = re.search(rb":(\d+)/", server.stderr.readline())[1].decode()
            health = instructions["HEALTHCHECK"].removeprefix("CMD ").replace("8765", port)
            verdicts = [shell(health, UTF_TOKEN=token, no_proxy="*").returncode == 0 for token in ("right", "wrong")]
        finally:
            server.terminate()
    assert (verdicts, server.returncode) == ([True, False], 0)
