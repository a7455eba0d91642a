// The project's tests in VS Code's Test Explorer.
import * as vscode from "vscode";
import type { Engine } from "../engine/client";
import { requireTrust, showFailure } from "../failure";
import { onProjectChange } from "../views/changes";
import { runTests } from "./run";
import { TestTree, childrenOf, groupedBy } from "./tree";

export function showTestExplorer(engine: Engine): vscode.Disposable {
  const controller = vscode.tests.createTestController("utf", "utf");
  const tree = new TestTree(controller, engine);
  // Nothing is read until VS Code asks for the tests.
  let isWanted = false;
  controller.resolveHandler = controller.refreshHandler = () => {
    isWanted = true;
    return tree.reload();
  };

  const start = async (request: vscode.TestRunRequest) => {
    requireTrust("Running tests");
    const run = controller.createTestRun(request);
    try {
      // VS Code has just saved the editors, so lines may have moved.
      await tree.reload();
      const all = childrenOf(controller.items);
      const testsOf = (items: readonly vscode.TestItem[]) => new Set(tree.leavesOf(items).map(({ test }) => test));
      const [included, excluded] = [testsOf(request.include ?? all), testsOf(request.exclude ?? [])];
      const chosen = tree.leavesOf(all).filter(({ test }) => included.has(test) && !excluded.has(test));
      chosen.forEach(({ item }) => run.enqueued(item));
      for (const [listing, leaves] of groupedBy(chosen, (leaf) => leaf.listing)) await runTests(run, listing, leaves);
    } finally {
      run.end();
    }
  };
  const handler = (request: vscode.TestRunRequest) => start(request).catch(showFailure);
  controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, handler, true);
  return vscode.Disposable.from(
    controller,
    vscode.workspace.onDidSaveTextDocument(() => controller.invalidateTestResults()),
    onProjectChange(() => isWanted && void tree.reload()),
  );
}
