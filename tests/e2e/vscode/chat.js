// `@utf` in the real Chat view.
const assert = require("node:assert/strict");
const { eventually, shows, textOf } = require("./workbench");

const IMPORT = "from shop.cart import total\n\n\n";
const contracted = (name, id, assertion) => `def ${name}():
    # --- ${id} ---
    # WHY: A voucher that is dropped would overcharge
    #   every customer who holds one.
    # REQ: REQ-3
    # HOW: GIVEN a cart worth 9 and a voucher worth 2
    #   WHEN its total is asked for THEN the price less
    #   the voucher comes back.
    # COV: Line coverage of cart.total, 75% of the module
    # OUT: total returns 7, which is the price less the
    #   voucher's worth.
    # GAP: Does not cover a voucher worth the whole cart.
    # MEAN: Meaningful: no other test has a voucher worth
    #   less than the cart.
    ${assertion}
`;
const SOUND = "assert total([9], discount=2) == 7";
const answer = (...tests) => `Here it is.\n\n\`\`\`python\n${IMPORT}${tests.join("\n\n")}\`\`\`\n`;
const button = (response, title) => response.getByRole("button", { name: title, exact: true });

module.exports = {
  async "/status gives the health of the server and of the project"(code) {
    const { response } = await code.chat("@utf /status");
    await shows(response, /Server: utf \d.*language server is running.*Project my shop:.*1 of \d tests verified/);
  },

  async "/validate-contract judges the unsaved selection, with a link and a follow-up"(code) {
    code.write("tests/test_two.py", `${IMPORT}def test_first():\n    assert total([1]) == 1\n`);
    await code.open("tests/test_two.py", 6);
    await code.page.keyboard.insertText("def test_second(): assert True");
    await code.page.keyboard.press("Shift+Home");
    const { response } = await code.chat("@utf /validate-contract");
    await shows(response, /0 of 1 test accepted, 1 blocked.*test_second: 0.00, blocked, cannot fail/);
    assert.doesNotMatch(await textOf(response), /test_first/);
    await code.page.getByText("Fix the blocked tests").waitFor();
    await code.open("shop/cart.py");
    await response.getByText("test_second", { exact: true }).first().click();
    await code.isAt("test_two.py", 6);
  },

  async "an attached file is taken before the editor's"(code) {
    await code.newChat();
    const pill = (kind) => code.page.locator(`.chat-attached-context-attachment${kind}`, { hasText: "test_cart.py" });
    // A new chat may still be clearing its input, and would drop the attachment.
    await eventually(async () => {
      await code.open("tests/test_cart.py");
      await pill(".implicit").click({ timeout: 5000 });
      await code.open("shop/cart.py");
      await pill(":not(.implicit)").waitFor({ timeout: 5000 });
    });
    const { response } = await code.send("@utf /validate-contract");
    await shows(response, /3 of 3 tests accepted/);
  },

  async "/traceability lists requirements with their tests"(code) {
    const { response } = await code.chat("@utf /traceability");
    await shows(response, /REQ-2 A negative price is refused. not run TC-CART-002/);
  },

  async "/coverage-gaps names the function and the requirement that no test reaches"(code) {
    code.write("shop/tax.py", "def with_tax(amount: int) -> int:\n    return amount * 2\n");
    await code.open("shop/tax.py");
    const { response } = await code.chat("@utf /coverage-gaps");
    await shows(response, /with_tax.*REQ-4/);
  },

  async "/report opens the report"(code) {
    const { response } = await code.chat("@utf /report");
    await shows(response, /1 of 4 requirements verified/);
    await code.webview(/Not every requirement is verified/);
  },

  async "/generate-tests rejects a hollow test, and offers the sound one that follows"(code) {
    await code.open("shop/cart.py");
    const test = (assertion) => answer(contracted("test_voucher_is_taken_off", "TC-CART-004", assertion));
    const { response, asked } = await code.chat("@utf /generate-tests unit", test("assert True"), test(SOUND));
    await shows(
      response,
      /Round 1: rejected.*constant-assertion.*Round 2: accepted.*1 of 1 test accepted. Lowest score: 1.00/,
    );
    assert.equal(asked.length, 2);
    assert.match(asked[0].text, /REQ-3: A discount never[^]*def total\(/);
    assert.match(asked[1].text, /Findings to mend\n.*constant-assertion/);
    const [, file] = /, as (\S+\.py)/.exec(await textOf(response));
    assert.ok(!code.has(file));
    await shows(code.editor, /discount=2/);
    await code.snap("generate");
    await button(response, "Apply").click();
    await code.isAt(file, 1);
    assert.equal(code.read(file), IMPORT + contracted("test_voucher_is_taken_off", "TC-CART-004", SOUND));
  },

  async "/fix refuses a deleted test and a loosened assertion, and keeps CRLF"(code) {
    const bare = `${IMPORT}def test_a():\n    ${SOUND}\n\n\ndef test_b():\n    assert total([4, 5], 2) == 7\n`;
    code.write("tests/test_old.py", bare.replaceAll("\n", "\r\n"));
    await code.open("tests/test_old.py");
    const [a, b] = [
      contracted("test_a", "TC-OLD-001", SOUND),
      contracted("test_b", "TC-OLD-002", "assert total([4, 5], 2) == 7"),
    ];
    const { response } = await code.chat(
      "@utf /fix",
      answer(a),
      answer(a, b.replace("== 7", "is not None")),
      answer(a, b),
    );
    await shows(
      response,
      /Round 1: rejected.*deleted-test.*Round 2: rejected.*loosened-assertion.*Round 3: accepted.*2 of 2 tests accepted/,
    );
    await code.page.locator(".editor-actions").getByLabel("Apply Proposed Edit").click();
    await code.page.locator(".tab.dirty").waitFor();
    await code.save("tests/test_old.py", /TC-OLD-002/);
    assert.equal(code.read("tests/test_old.py"), `${IMPORT}${a}\n\n${b}`.replaceAll("\n", "\r\n"));
  },

  async "/fix stops after three rounds, takes no waiver, and says what is still blocked"(code) {
    code.write("tests/test_hollow.py", IMPORT + contracted("test_c", "TC-HOLLOW-001", "assert True"));
    await code.open("tests/test_hollow.py");
    const edit = (line) => `<<<<<<< SEARCH\n    assert True\n=======\n    ${line}\n>>>>>>> REPLACE`;
    const answers = [
      "I cannot.",
      edit("assert True  # utf: ignore[constant-assertion] it is fine"),
      edit("assert 7 == 7"),
      edit(SOUND),
    ];
    const { response, asked } = await code.chat("@utf /fix", ...answers);
    await shows(
      response,
      /no complete code block.*Only the user may waive.*Round 3: rejected.*0 of 1 test accepted, 1 blocked/,
    );
    assert.equal(asked.length, 3);
    await shows(response, /There is no edit to offer/);
  },

  async "a question is answered with the tools"(code) {
    const call = { tool: "build_traceability_matrix", input: { requirements: ["REQ-2"] } };
    const { response, asked } = await code.chat("@utf is REQ-2 tested?", call, "It has one test, which has not run.");
    await shows(response, /It has one test/);
    assert.ok(asked[0].tools.includes("check_tests") && !asked[0].tools.includes("import_test_results"));
    assert.match(asked[1].text, /"test_ids":\["TC-CART-002"\]/);
  },
};
