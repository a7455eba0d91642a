// The Test Explorer's items. Each test is there under its file, and under each requirement that it cites.
import * as vscode from "vscode";
import { ALL, type Engine } from "../engine/client";
import { testsByRequirement } from "../engine/matrix";
import { Project } from "../engine/project";
import type { Matrix, TracedTest } from "../engine/results";
import { Failure } from "../failure";

/** A project as it was last read. */
export interface Listing {
  project: Project;
  tests: TracedTest[];
}

export interface Leaf {
  item: vscode.TestItem;
  listing: Listing;
  test: TracedTest;
}

interface Node {
  id: string;
  label: string;
  description?: string;
  error?: string;
  uri?: vscode.Uri;
  line?: number | null;
  children?: Node[];
  leaf?: Omit<Leaf, "item">;
}

export function groupedBy<Key, Item>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

function nodesOf(matrix: Matrix, project: Project): Node[] {
  const listing = { project, tests: [...matrix.tests, ...matrix.untraced_tests].sort((a, b) => a.line - b.line) };
  const leaves = (tests: TracedTest[]) =>
    [...groupedBy(tests, ({ file, suite, name }) => JSON.stringify([file, suite, name]))].flatMap(([key, namesakes]) =>
      namesakes.map((test, index) => ({
        id: `${key}${index}`,
        label: [...(test.suite ?? []), test.name].join(" › "),
        description: test.test_id.startsWith("TC-") ? test.test_id : undefined,
        uri: project.uriOf(test.file),
        line: test.line,
        leaf: { listing, test },
      })),
    );
  const files = [...groupedBy(listing.tests, ({ file }) => file)].map(([file, tests]) => ({
    id: file,
    label: file,
    uri: project.uriOf(file),
    children: leaves(tests),
  }));
  const citing = testsByRequirement(matrix);
  const requirements = matrix.matrix.flatMap(({ requirement_id: id, text }) => {
    const tests = citing.get(id);
    return tests ? [{ id, label: id, description: text ?? undefined, children: leaves(tests) }] : [];
  });
  const groups = [
    { id: `files ${project.root}`, label: "By file", children: files },
    { id: `requirements ${project.root}`, label: "By requirement", children: requirements },
  ];
  return groups.filter(({ children }) => children.length > 0);
}

export class TestTree {
  private readonly leaves = new WeakMap<vscode.TestItem, Leaf>();
  private turn = Promise.resolve();

  constructor(
    private readonly controller: vscode.TestController,
    private readonly engine: Engine,
  ) {}

  /** One at a time, so that an older listing never replaces a newer one. */
  reload(): Promise<void> {
    const load = async () => this.fill(this.controller.items, await this.roots());
    return (this.turn = this.turn.then(load, load));
  }

  /** The tests at or under these items. */
  leavesOf(items: Iterable<vscode.TestItem>): Leaf[] {
    return [...items].flatMap((item) => this.leaves.get(item) ?? this.leavesOf(childrenOf(item.children)));
  }

  private async roots(): Promise<Node[]> {
    const found = new Map<string, Node>();
    for (const { uri, name: label } of vscode.workspace.workspaceFolders ?? []) {
      try {
        const project = await Project.of(this.engine, uri);
        if (found.has(project.root)) continue;
        const matrix = await project.call("build_traceability_matrix", { limit: ALL });
        // The language's own extension has the projects that utf knows nothing of.
        if (matrix.tests.length > 0 || (await project.has(".utf")))
          found.set(project.root, { id: project.root, label, children: nodesOf(matrix, project) });
      } catch (error) {
        found.set(uri.fsPath, { id: uri.fsPath, label, error: Failure.from(error).message });
      }
    }
    const roots = [...found.values()];
    return (roots.length === 1 && roots[0]?.children) || roots;
  }

  /** Items are kept where they can be, since a run's request and results refer to them. */
  private fill(collection: vscode.TestItemCollection, nodes: Node[]): void {
    const items = nodes.map(({ id, label, description, error, uri, line, children = [], leaf }) => {
      const item = collection.get(id) ?? this.controller.createTestItem(id, label, uri);
      Object.assign(item, { description, error });
      if (line) item.range = new vscode.Range(line - 1, 0, line - 1, 0);
      if (leaf) this.leaves.set(item, { ...leaf, item });
      this.fill(item.children, children);
      return item;
    });
    collection.replace(items);
  }
}

export const childrenOf = (collection: vscode.TestItemCollection): vscode.TestItem[] =>
  [...collection].map(([, item]) => item);
