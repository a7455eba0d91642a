// Starting the servers, and what the user is told when that fails.
const { shows } = require("./workbench");

const useBinary = (code, binary) => code.write(".vscode/settings.json", JSON.stringify({ "utf.path": binary }));

module.exports = {
  async "VS Code starts the MCP server with no mcp.json, and finds its tools"(code) {
    // The first chat has started it.
    await code.run("MCP: List Servers");
    await code.choose("utf");
    await code.choose("Show Output");
    await shows(code.page.locator(".panel .output-view .view-lines").first(), /Discovered \d\d tools/);
    await code.run("View: Toggle Panel Visibility");
  },

  async "a missing binary gives a message with a way out"(code) {
    useBinary(code, "tools/absent");
    await code
      .notification(/Cannot start .*absent: there is no such file/)
      .getByText("Open Settings")
      .waitFor();
    await shows(code.statusBar, /utf stopped/);
  },

  async "a server that keeps crashing is given up, and Restart Server brings it back"(code) {
    const wrap = (prefix) =>
      code.write("tools/utf", `#!/bin/sh\nexec ${prefix} "${process.env.UTF_BINARY}" "$@"\n`, { mode: 0o755 });
    wrap("timeout 3");
    useBinary(code, "tools/utf");
    const restart = code.notification(/crashed 3 times/).getByText("Restart Server");
    await restart.waitFor();
    wrap("");
    await restart.click();
    code.write("tests/test_after.py", "def test_after():\n    assert f() == 1\n");
    await code.open("tests/test_after.py");
    await code.page.locator(".squiggly-warning").first().waitFor();
  },
};
