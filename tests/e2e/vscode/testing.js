// Running tests with the real pytest, from a lens and from the Test Explorer.
const { eventually, shows } = require("./workbench");

const FILE = "tests/test_rounding.py";
const TESTS = `import pytest


def test_rounds_up():
    # --- TC-ROUND-001 ---
    # REQ: REQ-2
    assert round(2.5) == 3


@pytest.mark.skip
def test_rounds_later():
    assert round(1.5) == 2
`;

const row = (code, name) => code.page.locator(".test-explorer .monaco-list-row", { hasText: name }).first();
const hasState = (code, name, state) => row(code, name).locator(`.codicon-testing-${state}-icon`).waitFor();

async function expand(code, name) {
  await row(code, name).waitFor();
  if ((await row(code, name).getAttribute("aria-expanded")) === "false")
    await row(code, name).locator(".monaco-tl-twistie").click();
}

async function runRow(code, name) {
  await row(code, name).hover();
  await row(code, name).locator(".codicon-testing-run-icon").first().click();
}

module.exports = {
  async "the Run lens saves the file, and shows a failure on its assertion until the test is edited"(code) {
    code.write(FILE, TESTS.replace("== 3", "== 30"));
    await code.open(FILE, 7, 28);
    await code.page.keyboard.press("Backspace");
    await code.lens("Run").click();
    await code.notification(/test_rounds_up failed: assert 2 == 3(?!0)/).waitFor();
    await code.run("Problems: Focus on Problems View");
    const failure = code.page.locator(".markers-panel .monaco-list-row", { hasText: /failed when last run/ });
    await shows(failure, /assert 2 == 3.*Ln 7, Col 5/);
    await code.open(FILE, 7);
    await code.page.keyboard.press("End");
    await code.page.keyboard.insertText(" - 1");
    await failure.waitFor({ state: "hidden" });
    await code.run("View: Toggle Panel Visibility");
  },

  async "the Prove lens proves a test, and then shows the verdict"(code) {
    await code.open("tests/test_cart.py");
    const verdict = code.notification(/test_total_is_the_sum is /).last();
    // The last run's results redraw the lenses, and a click on one that is being replaced is lost.
    await eventually(async () => {
      if (!(await verdict.isVisible())) await code.lens("Prove").click({ timeout: 5000 });
      await verdict.waitFor({ timeout: 15000 });
    });
    await shows(verdict, /test_total_is_the_sum is proven/);
    await code.lens("Proof: proven").waitFor();
  },

  async "the Test Explorer runs a requirement's tests and a file's, and shows why one failed"(code) {
    code.write(FILE, TESTS);
    await code.run("Testing: Focus on Test Explorer View");
    await expand(code, "By requirement");
    await runRow(code, "REQ-2");
    await hasState(code, "REQ-2", "failed");
    await hasState(code, "REQ-1", "unset");
    await expand(code, "REQ-2");
    await hasState(code, "test_negative_price_is_refused", "passed");
    await code.open(FILE);
    await shows(code.editor, /2 != 3/);

    code.write(FILE, `# The lines move.\n${TESTS.replace("== 3", "== 2")}`);
    await expand(code, "By file");
    await runRow(code, FILE);
    await hasState(code, "REQ-2", "passed");
    await expand(code, FILE);
    await hasState(code, "test_rounds_later", "skipped");

    code.write(FILE, `import absent\n${TESTS}`);
    await runRow(code, FILE);
    await hasState(code, "test_rounds_up", "error");
    await code.run("View: Toggle Panel Visibility");
  },
};
