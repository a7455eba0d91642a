// A reporter for Vitest. What it says of a case replaces what vitest-setup.js said from inside the worker.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const events = process.env.UTF_EVENTS ?? "";
const require = createRequire(events);
/** @type {typeof import("./events.cjs")} */
const { finish, send, start } = require("./events.cjs");
/** @type {typeof import("./vitest-tasks.cjs")} */
const { ended, failure, named } = require("./vitest-tasks.cjs");

/** @typedef {import("./vitest-tasks.cjs").Task} Task */
/** @typedef {import("./vitest-tasks.cjs").Thrown} Thrown */
/** @typedef {{ config: { server: { fs: { allow: string[] } } } }} Vite */
/**
 * @typedef {{
 *   config: { pool: string, browser?: { enabled: boolean }, setupFiles: string[] }, vite?: Vite, server?: Vite
 * }} Project
 */

const POOLS_WITH_FILES = ["forks", "threads", "vmForks", "vmThreads"];

/** @type {(task: Task) => Task[]} */
const within = (task) => [task, ...(task.tasks ?? []).flatMap(within)];

/** @param {Task} task */
const isTest = (task) => task.tasks === undefined;

export default class Reporter {
  /** @type {Set<string>} */
  reported = new Set();

  /** @param {{ projects: Project[], config: { bail?: number } }} vitest */
  onInit(vitest) {
    this.vitest = vitest;
  }

  onTestRunStart() {
    const setup = join(dirname(events), "vitest-setup.js");
    for (const project of this.vitest?.projects ?? []) {
      const { config } = project;
      const canWrite = POOLS_WITH_FILES.includes(config.pool) && !config.browser?.enabled;
      if (!canWrite || config.setupFiles.includes(setup)) continue;
      config.setupFiles.unshift(setup);
      // For a DOM environment, Vite loads nothing from outside the project unless it is allowed.
      (project.vite ?? project.server)?.config.server.fs.allow.push(setup.replaceAll("\\", "/"));
    }
  }

  /** @param {{ task: Task }} module */
  onTestModuleQueued({ task }) {
    start(named(task));
  }

  /** @param {{ task: Task }} module */
  onTestModuleEnd({ task }) {
    this.report(task);
  }

  /** @param {{ task: Task }[]} modules @param {Thrown[]} errors */
  onTestRunEnd(modules, errors) {
    this.onFinished(
      modules.map(({ task }) => task),
      errors,
    );
  }

  /** Before Vitest 3, only this and onFinished are called. */
  onPathsCollected() {
    this.onTestRunStart();
  }

  /** @param {Task[]} files @param {Thrown[]} errors */
  onFinished(files = [], errors = []) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    files.forEach((file) => this.report(file));
    for (const error of errors) {
      const kind = /worker/i.test(error.message ?? "") ? "crashed" : "runner_error";
      send("problem", { kind, message: `Outside any test: ${error.stack ?? error.message}` });
    }
    const failed = files.flatMap(within).filter((task) => isTest(task) && task.result?.state === "fail");
    if (failed.length >= (this.vitest?.config.bail || Infinity)) send("stopped_early");
    send("end");
  }

  /** @param {Task} file */
  report(file) {
    // A file whose worker has died stays as it was last heard of.
    if (this.reported.has(file.id) || ["run", "queued"].includes(file.result?.state ?? "")) return;
    this.reported.add(file.id);
    const [tests, suites] = [within(file).filter(isTest), within(file).filter((task) => !isTest(task))];
    tests.forEach((test) => finish(ended(test)));
    send("forget", named(file));
    const errors = suites.flatMap((suite) => suite.result?.errors ?? []);
    if (errors.length) {
      const kind = tests.length ? "exception" : "load_error";
      finish({ ...named(file), outcome: "errored", failure: { ...failure(errors), kind } });
    }
  }
}
