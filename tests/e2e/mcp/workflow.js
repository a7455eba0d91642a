// An agent's way from no tests to a verified requirement. The SDK holds every result against its tool's schema.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { SSEClientTransport } = require("@modelcontextprotocol/sdk/client/sse.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const { serveHttp } = require("./server");

const testFile = (assertion) => `from shop.cart import total


def test_total():
    # --- TC-CART-001 ---
    # WHY: Customers pay this total, so a wrong sum loses money on every order.
    # REQ: REQ-1
    # HOW: GIVEN a cart with two lines priced at 2 and 3 WHEN its total is asked for
    #   THEN the sum of both lines comes back.
    # COV: Line coverage of cart.total, about 60% of the module
    # OUT: total returns exactly 5, and the list of lines is left unchanged.
    # GAP: Does not cover discounts, rounding or an empty cart.
    # MEAN: Meaningful: no other test checks the sum on the checkout path.
    assert ${assertion}
`;

async function transportFor(kind, project) {
  if (kind === "stdio") return new StdioClientTransport({ command: "utf", args: ["mcp"], cwd: project, env: process.env });
  const { origin, headers } = await serveHttp(project);
  const [Transport, route] = kind === "sse" ? [SSEClientTransport, "/sse"] : [StreamableHTTPClientTransport, "/mcp"];
  return new Transport(new URL(origin + route), { requestInit: { headers } });
}

async function main(kind, project) {
  const client = new Client({ name: "workflow", version: "1" });
  await client.connect(await transportFor(kind, project));
  await client.listTools();
  const stages = [];
  const call = async (name, given = {}) => {
    const onprogress = ({ message }) => stages.push(message);
    const result = await client.callTool({ name, arguments: given }, undefined, { onprogress });
    assert.equal(result.isError, false, JSON.stringify(result));
    return result.structuredContent;
  };

  const drafted = await call("generate_tests", { test_type: "unit", file_path: "shop/cart.py" });
  assert.match(drafted.suite_code, /pytest\.raises\(ValueError/);
  assert.equal((await call("validate_test_contract", { test_content: testFile("True") })).is_valid, false);
  const sound = testFile("total([2, 3]) == 5");
  assert.equal((await call("validate_test_contract", { test_content: sound })).is_valid, true);
  fs.writeFileSync(path.join(project, "test_cart.py"), sound);
  assert.equal((await call("check_tests")).summary.passed, 1);
  assert.equal((await call("register_contracts", { test_files: ["test_cart.py"] })).registered, 1);
  assert.equal((await call("generate_report")).exec_pass_rate, null);

  execFileSync("pytest", ["--junit-xml=results.xml"], { cwd: project });
  assert.equal((await call("import_test_results", { junit_xml_path: "results.xml" })).passed, 1);
  const report = await call("generate_report", { cwd: project });
  assert.equal(report.exec_pass_rate, 1);
  assert.match(fs.readFileSync(report.report_path.html, "utf8"), /TC-CART-001/);

  assert.deepEqual((await call("feedback_status")).gap_analysis.uncovered_requirements, ["REQ-2", "REQ-3"]);
  const { matrix } = await call("build_traceability_matrix");
  assert.equal(matrix.find((row) => row.requirement_id === "REQ-1").status, "verified");
  assert.equal((await call("query_registry", { requirement_id: "REQ-1" })).total_matching, 1);
  assert.equal((await call("analyze_coverage", { paths: ["shop"] })).total_tests_analyzed, 1);
  assert.equal((await call("suggest_test_types", { source_code: "def f(x):\n    return x\n" })).detected_language, "python");
  assert.equal((await call("detect_language_framework", { source_code: sound })).framework, "pytest");

  assert.ok(stages.length > 0, "progress was reported");
  assert.equal((await client.listPrompts()).prompts.length > 2, true);
  assert.equal((await client.readResource({ uri: "utf://report/latest" })).contents.length, 1);
  assert.equal((await client.callTool({ name: "import_test_results", arguments: { junit_xml_path: "gone.xml" } })).isError, true);
  await client.close();
  process.exit(0);
}

main(...process.argv.slice(2));
