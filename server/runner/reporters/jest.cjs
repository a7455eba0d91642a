// A reporter for Jest, which otherwise writes its results only at the end.
const { inspect } = require("node:util");
const { finish, kindOf, send, start } = require("./events.cjs");

/** @typedef {{ path: string, context: { config: { id?: string } } }} File */
/** @typedef {{ ancestorTitles: string[], title: string }} Named */
/** @typedef {{ matcherResult?: { name?: string, expected?: unknown, actual?: unknown } }} Detail */
/**
 * @typedef {Named & {
 *   status: string, duration?: number, invocations?: number, location?: { line: number },
 *   failureMessages: string[], failureDetails?: Detail[]
 * }} Result
 */
/**
 * @typedef {{
 *   testResults: Result[], testExecError?: { message: string, stack?: string }, failureMessage?: string,
 *   console?: { message: string }[]
 * }} FileResult
 */

/** @type {Record<string, string>} */
const OUTCOMES = { passed: "passed", failed: "failed" };

/** @param {File} file */
const wholeFile = (file) => ({
  key: `${file.context.config.id} ${file.path}`,
  file: file.path,
  name: file.path,
  titles: [],
});

/** Named as jest-junit does. @param {File} file @param {Named} test @param {number} repeat */
function named(file, { ancestorTitles, title }, repeat) {
  const name = `${ancestorTitles.join(" ")} ${title}`;
  const titles = [...ancestorTitles, title];
  return { key: `${wholeFile(file).key} ${repeat} ${name}`, file: file.path, classname: name, name, titles };
}

/** @param {Result} result */
function failure({ failureMessages, failureDetails }) {
  const trace = failureMessages.join("\n\n");
  const matcher = failureDetails?.[0]?.matcherResult;
  const isComparison = /^to(Be|Equal|StrictEqual)$/.test(matcher?.name ?? "") && !/\.not\./.test(trace.split("\n")[0]);
  // Jest prints a difference in place of values that take several lines.
  const show = (/** @type {unknown} */ value) => inspect(value, { depth: 6, breakLength: Infinity });
  const values = isComparison &&
    trace.includes("- Expected") && { expected: show(matcher?.expected), actual: show(matcher?.actual) };
  return { kind: kindOf(trace, matcher !== undefined), trace, ...values };
}

/** @param {Result} result */
const ended = (result) => ({
  outcome: OUTCOMES[result.status] ?? "skipped",
  seconds: (result.duration ?? 0) / 1000,
  line: result.location?.line,
  flaky: result.status === "passed" && (result.invocations ?? 1) > 1,
  failure: result.status === "failed" ? failure(result) : undefined,
});

module.exports = class Reporter {
  /** By file, the keys of the cases that were told of before its end. @type {Map<string, Set<string>>} */
  early = new Map();

  /** @param {File} file */
  onTestFileStart(file) {
    this.early.set(wholeFile(file).key, new Set());
    start(wholeFile(file));
  }

  /** @param {File} file @param {Named & { mode?: string }} test */
  onTestCaseStart(file, test) {
    if (test.mode !== "skip" && test.mode !== "todo") start(named(file, test, 0));
    this.early.get(wholeFile(file).key)?.add(named(file, test, 0).key);
  }

  /** @param {File} file @param {Result} result */
  onTestCaseResult(file, result) {
    finish({ ...named(file, result, 0), ...ended(result) });
  }

  /** @param {File} file @param {FileResult} results */
  onTestFileResult(file, { testResults, testExecError, failureMessage, console }) {
    const output = console?.map((entry) => entry.message).join("\n");
    /** @type {Map<string, number>} */
    const repeats = new Map();
    for (const result of testResults) {
      const { key } = named(file, result, 0);
      const repeat = repeats.get(key) ?? 0;
      repeats.set(key, repeat + 1);
      finish({ ...named(file, result, repeat), ...ended(result), ...(result.status === "failed" && { output }) });
    }
    for (const key of [wholeFile(file).key, ...(this.early.get(wholeFile(file).key) ?? [])]) send("forget", { key });
    if (!testExecError) return;

    const trace = (failureMessage ?? testExecError.stack ?? "").replace(/^[^]*Test suite failed to run.*\s*/, "");
    const hasDied = /^(Jest worker encountered|A jest worker process)/.test(testExecError.message);
    const kind = hasDied ? "crash" : testResults.length ? "exception" : "load_error";
    // What is wrong with a file's syntax comes after a page of advice.
    const message = /^ *SyntaxError: .*/m.exec(trace)?.[0] ?? (testExecError.message || trace.split("\n")[0]);
    finish({ ...wholeFile(file), outcome: "errored", failure: { kind, message, trace } });
  }

  /** @param {unknown} _ @param {{ numTotalTestSuites: number, testResults: unknown[] }} results */
  onRunComplete(_, { numTotalTestSuites, testResults }) {
    // With `bail`, the files after a failure are never started.
    if (testResults.length < numTotalTestSuites) send("stopped_early");
    send("end");
  }
};
