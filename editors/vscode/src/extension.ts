// Puts the parts together. Judging is the binary's: `utf lsp` for the editor, and `utf mcp` for operations.
import * as vscode from "vscode";
import { offerToAgentMode } from "./agentMode";
import { Binary } from "./binary";
import { importResults, init } from "./commands/setUp";
import { Targets, projectOf } from "./commands/targets";
import { Engine } from "./engine/client";
import { registerCommand } from "./failure";
import { registerParticipant } from "./fronts/chat";
import { registerPalette } from "./fronts/palette";
import { LanguageServer } from "./languageServer";
import { log } from "./log";
import { OPEN } from "./markdown";
import { showTestExplorer } from "./testing/explorer";
import { Edits } from "./views/edits";
import { Pages } from "./views/pages";
import { showRequirements } from "./views/requirements";
import { showStatusBar } from "./views/statusBar";

let stopServers: (() => Promise<unknown>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const binary = new Binary(context.extensionUri);
  const server = new LanguageServer(binary);
  const engine = new Engine(binary, context.extension.packageJSON.version);
  const front = { server, engine, targets: new Targets(), edits: new Edits(), pages: new Pages(context.extensionUri) };
  const project = async () => projectOf(engine, await front.targets.of());
  const restart = async () => {
    await Promise.all([engine.stop(), server.restart()]);
    await vscode.commands.executeCommand("utf.refreshRequirements");
  };
  stopServers = () => Promise.all([engine.stop(), server.stop()]);

  context.subscriptions.push(
    front.targets,
    front.edits,
    front.pages,
    showStatusBar(server),
    showRequirements(engine),
    showTestExplorer(engine),
    offerToAgentMode(binary),
    registerParticipant(front),
    registerPalette(front),
    registerCommand("utf.init", async () => init(await project(), binary)),
    registerCommand("utf.importResults", async () => importResults(await project())),
    registerCommand("utf.openReport", (file: string) => front.pages.showReport(file)),
    registerCommand("utf.chat", () =>
      vscode.commands.executeCommand("workbench.action.chat.open", { query: "@utf /", isPartialQuery: true }),
    ),
    registerCommand("utf.restart", restart),
    registerCommand("utf.showLog", () => log.show()),
    registerCommand(OPEN, (file: string, line: number) =>
      vscode.window.showTextDocument(vscode.Uri.file(file), {
        selection: new vscode.Range(line - 1, 0, line - 1, 0),
        viewColumn: vscode.ViewColumn.One,
      }),
    ),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("utf.path") && restart()),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await stopServers?.();
}
