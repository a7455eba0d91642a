// The editor, the Command Palette and the views. None of these asks the model.
const assert = require("node:assert/strict");
const { eventually, shows } = require("./workbench");

const BARE = "from shop.cart import total\n\n\ndef test_empty_cart():\n    assert total([]) == 0\n";

module.exports = {
  async "a test with no contract is squiggled, and the quick fix gives it a block"(code) {
    code.write("tests/test_bare.py", BARE);
    await code.open("tests/test_bare.py", 4, 8);
    await code.page.locator(".squiggly-info").first().waitFor();
    await code.run("utf: Set Up Project");
    await code.isAt("utf-config.yaml", 1);
    await code.open("tests/test_bare.py", 4, 8);
    await code.page.locator(".squiggly-warning").first().waitFor();
    await shows(code.statusBar, /utf 1/);
    await code.page.keyboard.press("Control+.");
    await code.page
      .locator(".action-widget .monaco-list-row.focused", { hasText: "Insert a contract block" })
      .waitFor();
    await code.page.keyboard.press("Enter");
    await shows(code.editor, /WHY_GENERATED/);
    await code.save("tests/test_bare.py", /TC-BARE-001/);
  },

  async "hovering a requirement's ID shows its text"(code) {
    await code.open("tests/test_cart.py", 8, 30);
    await code.run("Show or Focus Hover");
    await shows(code.page.locator(".monaco-hover:visible"), /The total of a cart is the sum of its lines/);
  },

  async "a requirement file shows which entries have no test"(code) {
    code.write("docs/requirements/later.md", "- REQ-9: Vouchers expire.\n");
    await code.open("docs/requirements/later.md");
    await code.lens("no test").waitFor();
    await code.editor.locator(".squiggly-info").waitFor();
    await code.run("View: Close All Editor Groups");
    code.write("docs/requirements/later.md", "");
  },

  async "blocks have semantic tokens, unless another extension has some for the language"(code) {
    await code.open("tests/test_cart.py");
    await code.run("Compare Semantic Tokens");
    await code.notification(/alone: \d\d+ tokens; beside a rival: 1 tokens/).waitFor();
  },

  async "the tree shows each requirement's tests, and follows an import"(code) {
    await code.run("utf: Focus on Requirements View");
    const view = code.page.locator(".sidebar");
    await shows(view, /0 of 3 requirements verified.*REQ-1 ?not run · The total of a cart/);
    code.write(
      "results.xml",
      '<testsuite><testcase classname="tests.test_cart" name="test_total_is_the_sum"/></testsuite>',
    );
    await code.run("utf: Import Test Results");
    await code.choose("results.xml");
    await shows(view, /REQ-1 ?verified/);
    await view.locator(".monaco-list-row", { hasText: "REQ-2" }).locator(".monaco-tl-twistie").click();
    await view.getByText("test_negative_price_is_refused").click();
    await code.isAt("test_cart.py", 19);
  },

  async "the Command Palette answers in a page whose links lead to source, and keeps markup as text"(code) {
    const markup = "Export <b>all</b> | *rows* [now](command:utf.restart)";
    code.write("docs/requirements/export.csv", `id,text\nREQ-4,${markup}\n`);
    await code.run("utf: Show Traceability");
    const page = await code.webview(/1 of 4 requirements verified/);
    assert.ok((await page.innerText()).includes(markup));
    await page.getByText("TC-CART-002").click();
    await code.isAt("test_cart.py", 19);
    await code.run("utf: Validate Contracts");
    await code.webview(/3 of 3 tests accepted/);
    await code.run("utf: Show Coverage Gaps");
    await code.webview(/Requirements with no test REQ-4/);
    await code.run("utf: Show Status");
    await code.webview(/language server is running/);
  },

  async "with no model, Fix offers the draft as blocked, and does not apply it over later typing"(code) {
    code.write("tests/test_later.py", BARE);
    await code.open("tests/test_later.py");
    await code.run("utf: Fix Blocked Tests");
    const page = await code.webview(/0 of 1 test accepted, 1 blocked/);
    await shows(code.editor, /WHY_GENERATED/);
    await code.open("tests/test_later.py");
    await code.page.keyboard.insertText("# typed meanwhile\n");
    await page.getByText("Apply Although Blocked").click();
    await code.notification(/has changed since/).waitFor();
    await code.save("tests/test_later.py", /typed meanwhile/);
    assert.doesNotMatch(code.read("tests/test_later.py"), /WHY_GENERATED/);
  },

  async "with no model, Generate Tests offers the draft"(code) {
    await code.open("shop/cart.py");
    await code.run("utf: Generate Tests");
    await code.choose("unit");
    await code.webview(/Drafted unit tests.*This is the draft alone/);
    await shows(code.editor, /WHY_GENERATED/);
  },

  async "the report opens in a webview, where its script runs"(code) {
    await code.run("utf: Show Report");
    const page = await code.webview(/Not every requirement is verified/);
    await page.locator(".matrix a", { hasText: "TC-CART-002" }).click();
    await eventually(async () =>
      assert.match(await page.locator(".card[open]").innerText({ timeout: 2000 }), /A negative price would let/),
    );
  },

  async "the walkthrough opens"(code) {
    await code.run("Welcome: Open Walkthrough...");
    await code.page.locator(".quick-input-box input").fill("utf");
    await code.choose("Get started with utf");
    await code.webview(/Settings and requirements/);
  },
};
