// The server's state, and the findings in the active file.
import * as vscode from "vscode";
import { registerCommand } from "../failure";
import type { LanguageServer } from "../languageServer";
import { LANGUAGES } from "../languages";
import { counted } from "../markdown";

export function showStatusBar(server: LanguageServer): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("utf.status", vscode.StatusBarAlignment.Right, 100);
  item.name = "utf";
  item.command = "utf.showCommands";
  const update = () => {
    const document = vscode.window.activeTextEditor?.document;
    const diagnostics = document ? vscode.languages.getDiagnostics(document.uri) : [];
    const count = diagnostics.filter(
      ({ source, severity }) => source === "utf" && severity <= vscode.DiagnosticSeverity.Warning,
    ).length;
    [item.text, item.tooltip] = {
      starting: ["$(loading~spin) utf", "utf is starting"],
      running: [
        count > 0 ? `$(checklist) utf $(warning) ${count}` : "$(checklist) utf",
        `utf: ${counted(count, "problem")} in this file`,
      ],
      stopped: ["$(error) utf stopped", "Tests are not being checked. Choose Restart Server or Show Log."],
    }[server.state] as [string, string];
    item.backgroundColor =
      server.state === "stopped" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    if (server.state === "stopped" || count > 0 || LANGUAGES.includes(document?.languageId ?? "")) item.show();
    else item.hide();
  };
  update();
  return vscode.Disposable.from(
    item,
    registerCommand("utf.showCommands", () => vscode.commands.executeCommand("workbench.action.quickOpen", ">utf: ")),
    server.onDidChangeState(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.languages.onDidChangeDiagnostics(update),
  );
}
