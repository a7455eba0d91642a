// Runs some tests of one project through `run_tests`, and gives each item the result of this very run.
import * as vscode from "vscode";
import { ALL } from "../engine/client";
import type { Project } from "../engine/project";
import type { Cause, TestResult } from "../engine/results";
import { Failure } from "../failure";
import { type Leaf, type Listing, groupedBy } from "./tree";

const placeOf = ({ file, line }: { file: string; line: number }) => `${file}:${line}`;

/** A runner is asked for as much at once as was chosen, since a long list of names makes it slow. */
function selectionOf({ tests }: Listing, leaves: Leaf[]): object {
  const chosen = new Set(leaves.map(({ test }) => test));
  if (chosen.size === tests.length) return {};
  const files = [...groupedBy(tests, ({ file }) => file)];
  const whole = files.filter(([, ofFile]) => ofFile.every((test) => chosen.has(test)));
  return { test_files: whole.map(([file]) => file), tests: [...chosen].map(placeOf) };
}

function messagesOf(result: TestResult, causes: Map<string, Cause>, project: Project): vscode.TestMessage[] {
  const messages = [...groupedBy(result.failed_cases, (name) => causes.get(name))].flatMap(([cause, names]) => {
    if (!cause) return [];
    // The rest of a cause is told of its first case alone.
    const own = names.includes(cause.full_name) ? cause : undefined;
    const promise = own?.expected_outcome && `Its contract promises: ${own.expected_outcome}`;
    const message = new vscode.TestMessage([cause.failure_message, ...names, promise].filter(Boolean).join("\n"));
    if (own?.expected !== undefined && own.actual !== undefined)
      Object.assign(message, { expectedOutput: own.expected, actualOutput: own.actual });
    const { test_file = result.file, test_line = result.line } = own?.source_context ?? {};
    message.location = new vscode.Location(project.uriOf(test_file), new vscode.Position(test_line - 1, 0));
    return [message];
  });
  return messages.length > 0 ? messages : [new vscode.TestMessage(result.message ?? "It failed.")];
}

/** `leaves` are all the items of the chosen tests. */
export async function runTests(run: vscode.TestRun, listing: Listing, leaves: Leaf[]): Promise<void> {
  const log = (text: string) => run.appendOutput(`${text}\n`.replace(/\r?\n/g, "\r\n"));
  const project = listing.project.with({ token: run.token, onWarning: log });
  leaves.forEach(({ item }) => run.started(item));
  try {
    const summary = await project.call("run_tests", { ...selectionOf(listing, leaves), per_test: true, limit: ALL });
    const { failures, problems = [] } = await project.call("get_failures", { run_id: summary.run_id, limit: ALL });
    const namesOf = (cause: Cause) => [cause.full_name, ...(cause.also ?? [])];
    const causes = new Map(failures.flatMap((cause) => namesOf(cause).map((name) => [name, cause] as const)));
    const claimed = new Set(summary.per_test.flatMap((result) => result.failed_cases));
    const troubles = [
      ...problems.map(({ message }) => message),
      ...[...causes].filter(([name]) => !claimed.has(name)).map(([name, cause]) => `${name}: ${cause.failure_message}`),
      ...(summary.outcome === "timed_out" ? ["The run timed out."] : []),
      ...(summary.stale ? ["Files changed during the run."] : []),
    ];
    troubles.forEach(log);
    log(`Run ${summary.run_id}: ${summary.passed} passed, ${summary.failed} failed, ${summary.skipped} skipped.`);

    const results = new Map(summary.per_test.map((result) => [`${placeOf(result)} ${result.name}`, result]));
    let isTroubleShown = false;
    for (const { item, test } of leaves) {
      const result = results.get(`${placeOf(test)} ${test.name}`);
      const duration = result?.seconds ? result.seconds * 1000 : undefined;
      if (!result && troubles.length > 0) {
        run.errored(item, new vscode.TestMessage(`It has no result.\n${troubles.join("\n")}`));
        isTroubleShown = true;
      } else if (!result || result.outcome === "skipped") run.skipped(item);
      else if (result.outcome === "passed") run.passed(item, duration);
      else run[result.outcome](item, messagesOf(result, causes, project), duration);
    }
    // Otherwise a run that went wrong outside its tests would look green.
    const group = leaves[0]?.item.parent;
    if (group && troubles.length > 0 && !isTroubleShown)
      run.errored(group, new vscode.TestMessage(troubles.join("\n")));
  } catch (error) {
    if (error instanceof vscode.CancellationError) return;
    const { message } = Failure.from(error);
    log(message);
    leaves.forEach(({ item }) => run.errored(item, new vscode.TestMessage(message)));
  }
}
