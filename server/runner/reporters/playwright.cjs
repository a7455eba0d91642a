// A reporter for Playwright Test.
const { finish, kindOf, send, start } = require("./events.cjs");

/** @typedef {{ message?: string, stack?: string, value?: string, location?: { file: string } }} Thrown */
/**
 * @typedef {{
 *   id: string, location: { file: string, line: number }, annotations: { description?: string }[],
 *   titlePath(): string[], outcome(): string
 * }} Test
 */
/** @typedef {{ status: string, duration: number, errors: Thrown[], stdout: unknown[], stderr: unknown[] }} Result */

/** @type {Record<string, string>} */
const OUTCOMES = { expected: "passed", flaky: "passed", unexpected: "failed", skipped: "skipped" };

/** @param {Thrown} error */
const textOf = (error) => error.stack ?? error.message ?? error.value ?? "";

/** Named as in Playwright's JUnit XML. @param {Test} test */
function named(test) {
  const [, project, classname, ...titles] = test.titlePath();
  const { file, line } = test.location;
  const shown = project ? [`[${project}]`, ...titles] : titles;
  return { key: test.id, file, line, suites: [classname], classname, name: titles.join(" › "), titles: shown };
}

module.exports = class Reporter {
  hasTests = false;

  /** @param {unknown} _ @param {{ allTests(): Test[] }} suite */
  onBegin(_, suite) {
    this.hasTests = suite.allTests().length > 0;
    send("plan", { cases: suite.allTests().length });
  }

  /** @param {Test} test */
  onTestBegin(test) {
    start(named(test), test.titlePath().join(" "));
  }

  /** @param {Test} test @param {Result} result */
  onTestEnd(test, { status, duration, errors, stdout, stderr }) {
    const outcome = OUTCOMES[test.outcome()];
    const trace = errors.map(textOf).join("\n\n") || "It passed, and was expected to fail.";
    const hasDied = trace.includes("worker process exited unexpectedly");
    const kind = hasDied ? "crash" : status === "timedOut" ? "hang" : kindOf(trace, /^.*expect\S*\(/m.test(trace));
    const failed = outcome === "failed" && { failure: { kind, trace }, output: [...stdout, ...stderr].join("") };
    const reason = outcome === "skipped" ? test.annotations.find((note) => note.description)?.description : undefined;
    const result = {
      ...named(test),
      outcome,
      reason,
      seconds: duration / 1000,
      flaky: test.outcome() === "flaky",
      ...failed,
    };
    finish(result, test.titlePath().join(" "));
  }

  /** @param {Thrown} error */
  onError(error) {
    send("problem", { kind: this.hasTests ? "runner_error" : "load_error", message: textOf(error) });
  }

  onEnd() {
    send("end");
  }

  printsToStdio() {
    return true;
  }
};
