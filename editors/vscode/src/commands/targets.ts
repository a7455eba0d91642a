// What a command works on: the attachments, else the selection, else the file in the editor.
import * as vscode from "vscode";
import type { CallOptions, Engine } from "../engine/client";
import { Project } from "../engine/project";
import { Failure } from "../failure";
import { LANGUAGES } from "../languages";
import { tabsShowing } from "../views/tabs";

export interface Target {
  uri: vscode.Uri;
  /** Absent for a folder, or a file that is no text. */
  document?: vscode.TextDocument;
  selection?: vscode.Range;
}

export type Source = Target & { document: vscode.TextDocument };

const isOwn = (uri: vscode.Uri) => uri.scheme === "file" || uri.scheme === "untitled";

const hasTab = (uri: vscode.Uri) => tabsShowing((shown) => shown.toString() === uri.toString()).length > 0;

/** A saved file in one of the six languages. */
export const isSource = (target: Target): target is Source =>
  target.uri.scheme === "file" && LANGUAGES.includes(target.document?.languageId ?? "");

export function sourcesOf(targets: Target[], wanted: string): Source[] {
  const sources = targets.filter(isSource);
  if (sources.length > 0) return sources;
  throw new Failure(
    `Open or attach ${wanted} in Python, TypeScript, JavaScript, Java, Go or C++. A new file must be saved first.`,
  );
}

/** The first and last selected line, from 1. */
export function linesOf({ selection }: Target): [number, number] | undefined {
  return selection && [selection.start.line + 1, selection.end.line + (selection.end.character > 0 ? 1 : 0)];
}

export class Targets implements vscode.Disposable {
  /** Kept, since an answer or a diff takes the editor's place. */
  private editor = vscode.window.activeTextEditor;
  private readonly listener = vscode.window.onDidChangeActiveTextEditor((editor) => {
    if (editor && isOwn(editor.document.uri)) this.editor = editor;
  });

  async of(references: readonly vscode.ChatPromptReference[] = []): Promise<Target[]> {
    // VS Code attaches instruction files and the visible lines by itself.
    const chosen = references.filter(({ id }) => !/^vscode\.(implicit|instructions|prompt|customizations)/.test(id));
    const attached = chosen.flatMap(({ value }): Target[] => {
      if (value instanceof vscode.Location)
        return [{ uri: value.uri, selection: value.range.isEmpty ? undefined : value.range }];
      return value instanceof vscode.Uri ? [{ uri: value }] : [];
    });
    const opened = async (target: Target) => ({
      ...target,
      document: await vscode.workspace.openTextDocument(target.uri).then(undefined, () => undefined),
    });
    const own = await Promise.all(attached.filter(({ uri }) => isOwn(uri)).map(opened));
    if (own.length > 0 || !this.editor) return own;
    const { document, selection } = this.editor;
    if (!hasTab(document.uri) || !isOwn(document.uri)) return [];
    return [{ uri: document.uri, document, selection: selection.isEmpty ? undefined : selection }];
  }

  dispose(): void {
    this.listener.dispose();
  }
}

/** That of the first target in the workspace, else of its first folder, else of a lone file. */
export function projectOf(engine: Engine, targets: Target[], options?: CallOptions): Promise<Project> {
  const files = targets.map(({ uri }) => uri).filter((uri) => uri.scheme === "file");
  const uri =
    files.find((file) => vscode.workspace.getWorkspaceFolder(file)) ??
    vscode.workspace.workspaceFolders?.[0]?.uri ??
    files[0];
  if (!uri) throw new Failure("Open a folder or a file first.");
  return Project.of(engine, uri, options);
}
