// Runs in each of Vitest's workers. They send results in batches, which a test that never yields holds back.
import { createRequire } from "node:module";
// @ts-expect-error: it is the tested project that has Vitest.
import { beforeEach } from "vitest";

const require = createRequire(process.env.UTF_EVENTS ?? "");
/** @type {typeof import("./events.cjs")} */
const { finish, send, start } = require("./events.cjs");
/** @type {typeof import("./vitest-tasks.cjs")} */
const { ended, named } = require("./vitest-tasks.cjs");

/** @typedef {{ task: import("./vitest-tasks.cjs").Task, onTestFinished?: (hook: () => void) => void }} Context */

beforeEach((/** @type {Context} */ { task, onTestFinished }) => {
  if (!onTestFinished) return;
  start(named(task));
  // The outcome of a test that is meant to fail is turned round only later.
  onTestFinished(() => (task.fails ? send("forget", named(task)) : finish(ended(task))));
});
