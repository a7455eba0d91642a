// The tree of requirements, each with its tests.
import * as vscode from "vscode";
import { ALL, type Engine } from "../engine/client";
import { inWords, testsByRequirement } from "../engine/matrix";
import { Project } from "../engine/project";
import type { Matrix, Status, TracedTest } from "../engine/results";
import { Failure, registerCommand, unlinked } from "../failure";
import { OPEN, counted } from "../markdown";
import { onProjectChange } from "./changes";

const ICONS: Record<Status, [icon: string, colour: string]> = {
  verified: ["pass", "testing.iconPassed"],
  not_run: ["circle-large-outline", "testing.iconUnset"],
  stale: ["history", "testing.iconQueued"],
  blocked: ["circle-slash", "charts.purple"],
  failing: ["error", "testing.iconFailed"],
  uncovered: ["warning", "list.warningForeground"],
};

class Node extends vscode.TreeItem {
  constructor(
    label: string,
    description: string,
    readonly children: Node[] = [],
  ) {
    super(
      label,
      children.length > 0 ? vscode.TreeItemCollapsibleState.Collapsed : vscode.TreeItemCollapsibleState.None,
    );
    this.description = description;
  }
}

function nodesOf(result: Matrix, project: Project): Node[] {
  const marked = (node: Node, { status, file, line }: { status: Status; file: string | null; line: number | null }) => {
    const [icon, colour] = ICONS[status];
    node.iconPath = new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour));
    node.tooltip = `${node.label}: ${node.description}`;
    if (file) node.command = { title: "Open", command: OPEN, arguments: [project.uriOf(file).fsPath, line ?? 1] };
    return node;
  };
  const ofTest = (test: TracedTest) => marked(new Node(test.name, inWords(test.status)), test);
  const citing = testsByRequirement(result);
  const nodes = result.matrix.map((row) => {
    const description = `${inWords(row.status)} · ${row.text ?? "in no requirement file"}`;
    return marked(new Node(row.requirement_id, description, citing.get(row.requirement_id)?.map(ofTest)), row);
  });
  const untraced = result.untraced_tests.map(ofTest);
  return untraced.length > 0
    ? [...nodes, new Node("No requirement", counted(untraced.length, "test"), untraced)]
    : nodes;
}

export function showRequirements(engine: Engine): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const ofFolder = async (folder: vscode.WorkspaceFolder) => {
    try {
      const project = await Project.of(engine, folder.uri);
      const result = await project.call("build_traceability_matrix", { limit: ALL });
      return new Node(folder.name, result.verdict, nodesOf(result, project));
    } catch (error) {
      return new Node(folder.name, unlinked(Failure.from(error).message));
    }
  };
  const roots = async (): Promise<Node[]> => {
    const folders = await Promise.all((vscode.workspace.workspaceFolders ?? []).map(ofFolder));
    const only = folders.length === 1 ? folders[0] : undefined;
    view.message = folders.length === 0 ? "Open a folder to see its requirements." : only && String(only.description);
    return only?.children ?? folders;
  };
  const view: vscode.TreeView<Node> = vscode.window.createTreeView<Node>("utf.requirements", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (node) => node,
      getChildren: (node) => node?.children ?? roots(),
    },
  });

  return vscode.Disposable.from(
    view,
    changed,
    // VS Code puts off the refresh of a hidden view until it is shown.
    onProjectChange(() => changed.fire()),
    registerCommand("utf.refreshRequirements", () => changed.fire()),
  );
}
