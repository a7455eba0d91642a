// A workspace that is not trusted, and that names a binary of its own.
const assert = require("node:assert/strict");
const { shows } = require("./workbench");

exports.prepare = (code) => {
  code.write("own-utf", '#!/bin/sh\ntouch "$0.ran"\n', { mode: 0o755 });
  code.write(".vscode/settings.json", JSON.stringify({ "utf.path": "./own-utf" }));
  code.write("tests/test_hollow.py", "def test_hollow():\n    assert True\n");
};

exports.scenarios = {
  async "an untrusted workspace is judged by the bundled binary, and nothing in it is run or written"(code) {
    await code.open("tests/test_hollow.py");
    await code.page.locator(".squiggly-warning, .squiggly-error").first().waitFor();
    await code.run("utf: Validate Contracts");
    await code.webview(/blocked, cannot fail/);
    await code.run("utf: Show Report");
    await code
      .notification(/needs a trusted workspace/)
      .getByText("Manage Trust")
      .waitFor();
    await code.open("tests/test_cart.py");
    await shows(code.editor, /Contract 1.00 · accepted/);
    for (const title of ["Run", "Prove"]) assert.equal(await code.lens(title).count(), 0);
    assert.ok(!code.has("own-utf.ran") && !code.has(".utf"));
  },
};
