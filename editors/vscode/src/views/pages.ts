// The two webviews: the report, and the answer to a command from the Command Palette.
import { readFile } from "node:fs/promises";
import MarkdownIt from "markdown-it";
import * as vscode from "vscode";
import { OPEN, commandUri } from "../markdown";

const renderer = new MarkdownIt();

export class Pages implements vscode.Disposable {
  private readonly panels = new Map<string, vscode.WebviewPanel>();

  constructor(private readonly extension: vscode.Uri) {}

  /** The page brings its own security policy, which allows its one script and nothing else. */
  async showReport(file: string): Promise<void> {
    const { Light, HighContrastLight } = vscode.ColorThemeKind;
    const theme = [Light, HighContrastLight].includes(vscode.window.activeColorTheme.kind) ? "light" : "dark";
    const page = await readFile(file, "utf8");
    const { webview } = this.reveal("utf.report", "utf: Report", vscode.ViewColumn.Active);
    webview.options = { enableScripts: true, localResourceRoots: [] };
    webview.html = page.replace("<html ", `<html data-theme="${theme}" `);
  }

  showAnswer(title: string, markdown: string, buttons: vscode.Command[]): void {
    const { webview } = this.reveal("utf.answer", `utf: ${title}`, vscode.ViewColumn.Beside);
    const media = vscode.Uri.joinPath(this.extension, "media");
    const { escapeHtml } = renderer.utils;
    webview.options = {
      enableCommandUris: [OPEN, ...buttons.map(({ command }) => command)],
      localResourceRoots: [media],
    };
    webview.html = `<!doctype html>
<html lang="en">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}">
<link rel="stylesheet" href="${webview.asWebviewUri(vscode.Uri.joinPath(media, "answer.css"))}">
<h2>${escapeHtml(title)}</h2>
${renderer.render(markdown)}
<nav>${buttons.map((button) => `<a href="${escapeHtml(commandUri(button))}">${escapeHtml(button.title)}</a>`).join("")}</nav>`;
  }

  dispose(): void {
    this.panels.forEach((panel) => panel.dispose());
  }

  private reveal(kind: string, title: string, viewColumn: vscode.ViewColumn): vscode.WebviewPanel {
    let panel = this.panels.get(kind);
    if (!panel) {
      panel = vscode.window.createWebviewPanel(
        kind,
        title,
        { viewColumn, preserveFocus: true },
        { enableFindWidget: true },
      );
      panel.onDidDispose(() => this.panels.delete(kind));
      this.panels.set(kind, panel);
    }
    panel.title = title;
    panel.reveal(undefined, true);
    return panel;
  }
}
