// The tree of requirements, each with its tests.
import * as vscode from "vscode";
import { ALL, type Engine } from "../engine/client";
import { inWords, testsByRequirement } from "../engine/matrix";
import { Project } from "../engine/project";
import type { Matrix, Status, TracedTest } from "../engine/results";
import { Failure, registerCommand, unlinked } from "../failure";
import { REQUIREMENT_EXTENSIONS } from "../languages";
import { OPEN, counted } from "../markdown";

const SETTLING_MS = 700;
/** Not the registry's side files, which reading it touches. */
const WATCHED = `**/*.{py,ts,tsx,mts,cts,js,jsx,mjs,cjs,java,go,cc,cpp,cxx,h,hpp,db,${REQUIREMENT_EXTENSIONS}}`;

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

  // VS Code puts off the refresh of a hidden view until it is shown.
  let timer: NodeJS.Timeout | undefined;
  const refreshSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(() => changed.fire(), SETTLING_MS);
  };
  const watcher = vscode.workspace.createFileSystemWatcher(WATCHED);
  return vscode.Disposable.from(
    view,
    changed,
    watcher,
    ...[
      watcher.onDidChange,
      watcher.onDidCreate,
      watcher.onDidDelete,
      vscode.workspace.onDidChangeWorkspaceFolders,
    ].map((event) => event(refreshSoon)),
    registerCommand("utf.refreshRequirements", () => changed.fire()),
    { dispose: () => clearTimeout(timer) },
  );
}
