// What the reporters for Jest, Vitest and Playwright share: the file of events, and which cases are chosen.
const { openSync, readFileSync, writeSync } = require("node:fs");

/** @typedef {{ kind: string, message?: string, trace?: string, expected?: string, actual?: string }} Failure */
/** @typedef {{ key: string, file: string, titles: string[], outcome?: string, [field: string]: unknown }} Case */

// Taken now, since a test may replace them.
const { stringify } = JSON;
const events = openSync(process.env.UTF_EVENTS ?? "", "a");

/** @type {{ pattern: string | null, parts: Record<string, string> }} */
const selection = JSON.parse(readFileSync(process.env.UTF_SELECTION ?? "", "utf8"));
const pattern = new RegExp(selection.pattern ?? "");
const parts = new Map(Object.entries(selection.parts).map(([file, titles]) => [file, new RegExp(titles)]));

/** JSON readers refuse half of a surrogate pair. @type {(key: string, value: unknown) => unknown} */
const wellFormed = (_, value) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value);

/** @type {(event: string, fields?: object) => void} */
function send(event, fields) {
  writeSync(events, `${stringify({ event, ...fields }, wellFormed)}\n`);
}

/**
 * Runners report the cases that were not chosen as skipped, and apply one pattern to all files.
 * A failure always counts.
 * @type {(result: Case, title?: string) => void}
 */
function finish(result, title = result.titles.join(" ")) {
  const isChosen =
    (parts.get(result.file)?.test(title) ?? true) && (result.outcome !== "skipped" || pattern.test(title));
  if (isChosen || result.failure)
    send("finish", { ...result, selector: result.titles.length ? selector(title) : null });
  else send("forget", result);
}

/** @type {(result: Case, title?: string) => void} */
function start(result, title = result.titles.join(" ")) {
  send("start", { ...result, selector: result.titles.length ? selector(title) : null });
}

/** In the form of the patterns that utf makes of declarations. @type {(title: string) => string} */
const selector = (title) =>
  title
    .trim()
    .replace(/[\\^$.|?*+()[\]{}/]/g, "\\$&")
    .replace(/\s+/g, "[\\s>]*");

/** @type {(text: string, isAssertion: boolean) => string} */
function kindOf(text, isAssertion) {
  if (/^.{0,20}(Exceeded timeout of|timed out in \d+ms|Test timeout of)/.test(text)) return "hang";
  return isAssertion || /^(AssertionError|Error: (\S*expect\S*\(|Snapshot ))/.test(text) ? "assertion" : "exception";
}

module.exports = { finish, kindOf, send, start };
