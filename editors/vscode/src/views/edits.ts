// Edits that wait for the user's review. Nothing reaches a file until one is applied.
import { randomUUID } from "node:crypto";
import * as path from "node:path";
import * as vscode from "vscode";
import { Failure, registerCommand } from "../failure";
import { tabsShowing } from "./tabs";

const SCHEME = "utf-edit";

export interface Edit {
  uri: vscode.Uri;
  /** Absent for a new file. */
  original?: string;
  text: string;
  verdict: string;
}

export class Edits implements vscode.Disposable {
  private readonly waiting = new Map<string, Edit>();
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query, fragment }) =>
        this.waiting.get(query)?.[fragment ? "original" : "text"] ?? "",
    }),
    registerCommand("utf.reviewEdit", (id: string) => this.review(id)),
    // A button gives the ID, the editor's title bar its URI, and the Command Palette nothing.
    registerCommand(
      "utf.applyEdit",
      (given: string | vscode.Uri | undefined = vscode.window.activeTextEditor?.document.uri) =>
        this.apply(typeof given === "string" ? given : (given?.query ?? "")),
    ),
  );

  /** Gives its ID, which no edit of an earlier window has: a chat's buttons outlive the window. */
  add(edit: Edit): string {
    const id = randomUUID();
    this.waiting.set(id, edit);
    return id;
  }

  async review(id: string): Promise<void> {
    const { uri, original, verdict } = this.get(id);
    const after = vscode.Uri.from({ scheme: SCHEME, path: uri.path, query: id });
    const [title, options] = [`${path.basename(uri.fsPath)} (score ${verdict})`, { preview: false }];
    // A new file is easier to read without a diff's colour on every line.
    if (original === undefined) await vscode.commands.executeCommand("vscode.open", after, options, title);
    else await vscode.commands.executeCommand("vscode.diff", after.with({ fragment: "before" }), after, title, options);
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private async apply(id: string): Promise<void> {
    const { uri, original, text } = this.get(id);
    const name = vscode.workspace.asRelativePath(uri);
    const edit = new vscode.WorkspaceEdit();
    if (original === undefined) {
      const exists = await vscode.workspace.fs.stat(uri).then(
        () => true,
        () => false,
      );
      if (exists) throw new Failure(`${name} exists now, and was left as it is. Run the command again.`);
      edit.createFile(uri, { contents: Buffer.from(text) });
    } else {
      const document = await vscode.workspace.openTextDocument(uri);
      if (document.getText() !== original)
        throw new Failure(`${name} has changed since the edit was made, and was left as it is. Run the command again.`);
      edit.replace(uri, new vscode.Range(document.positionAt(0), document.positionAt(original.length)), text);
    }
    if (!(await vscode.workspace.applyEdit(edit))) throw new Failure(`VS Code could not write ${name}.`);
    this.waiting.delete(id);
    await vscode.window.showTextDocument(uri, { preview: false });
    await vscode.window.tabGroups.close(tabsShowing((shown) => shown.query === id));
  }

  private get(id: string): Edit {
    const edit = this.waiting.get(id);
    if (!edit)
      throw new Failure("This edit has been applied, or was made in an earlier window. Run the command again.");
    return edit;
  }
}
