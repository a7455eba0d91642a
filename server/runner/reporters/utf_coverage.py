"""A pytest plugin that measures lines and branches with coverage.py, and writes its JSON for utf."""

from __future__ import annotations

import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Generator


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    """Starts before any conftest.py imports the project. pytest-xdist's workers come here too."""
    try:
        coverage = importlib.import_module("coverage")
    except ImportError:
        message = "coverage.py is not installed"
        raise pytest.UsageError(message) from None
    folder = Path(os.environ["UTF_COVERAGE"])
    # Only one measurement can run at a time, so this one stands in for pytest-cov's.
    options = early_config.known_args_namespace
    sources = [source for source in getattr(options, "cov_source", ()) if isinstance(source, str)]
    options.cov_source = []
    gauge = coverage.Coverage(data_file=str(folder / "data"), data_suffix=True, branch=True, source=sources or None)
    if not any(gauge.get_option(f"run:{name}") for name in ("source", "source_pkgs", "include")):
        gauge.set_option("run:source", [str(Path.cwd())])
    gauge.start()
    early_config.pluginmanager.register(Writer(gauge, folder, coverage.CoverageException))
    yield


class Writer:
    def __init__(self, gauge: Any, folder: Path, no_data: type[Exception]) -> None:
        self.gauge, self.folder, self.no_data = gauge, folder, no_data

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.gauge.stop()
        self.gauge.save()
        if not hasattr(session.config, "workerinput"):
            try:
                self.gauge.combine([str(self.folder)])
                self.gauge.json_report(outfile=str(self.folder / "coverage.json"), ignore_errors=True)
            except self.no_data as error:
                (self.folder / "failure").write_text(str(error), encoding="utf-8")
