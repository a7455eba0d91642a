// From Vitest's tasks to cases, for both the reporter and the workers.
const { kindOf } = require("./events.cjs");

/**
 * @typedef {{
 *   name?: string, message?: string, stack?: string, expected?: unknown, actual?: unknown, diff?: string,
 *   stacks?: { file: string, line: number }[]
 * }} Thrown
 */
/**
 * @typedef {{
 *   id: string, name: string, type: string, mode: string, suite?: Task, file?: Task, filepath?: string, tasks?: Task[],
 *   fails?: boolean, location?: { line: number }, logs?: { content: string }[],
 *   result?: { state: string, duration?: number, retryCount?: number, note?: string, errors?: Thrown[] }
 * }} Task
 */

/** @type {Record<string, string>} */
const OUTCOMES = { pass: "passed", fail: "failed" };

/** @type {(task: Task) => string[]} */
const titlesOf = (task) => (task.filepath ? [] : [...(task.suite ? titlesOf(task.suite) : []), task.name]);

/** Named as in Vitest's JUnit XML. @param {Task} task */
function named(task) {
  const { name: classname, filepath: file = "" } = task.file ?? task;
  const titles = titlesOf(task);
  const name = titles.join(" > ") || classname;
  return { key: task.id, file, suites: [classname], classname, name, titles, line: task.location?.line };
}

/** @param {Thrown[]} errors */
function failure(errors) {
  const [first = {}] = errors;
  const message = `${first.name ?? "Error"}: ${first.message ?? ""}`;
  const trace = errors.flatMap((error) => [error.stack ?? error.message, error.diff ?? []].flat()).join("\n\n");
  const values = first.diff && { expected: String(first.expected), actual: String(first.actual) };
  const frames = first.stacks?.map(({ file, line }) => [file, line]);
  return { kind: kindOf(message, Boolean(first.diff)), message, trace, frames, ...values };
}

/** @param {Task} test */
function ended(test) {
  const { state = "skip", duration = 0, retryCount, note, errors = [] } = test.result ?? {};
  const failed = state === "fail" && {
    failure: failure(errors),
    output: test.logs?.map((log) => log.content).join(""),
  };
  const flaky = state === "pass" && Boolean(retryCount);
  return {
    ...named(test),
    outcome: OUTCOMES[state] ?? "skipped",
    seconds: duration / 1000,
    reason: note,
    flaky,
    ...failed,
  };
}

module.exports = { ended, failure, named };
