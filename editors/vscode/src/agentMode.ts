// Offers `utf mcp` to VS Code, which starts it for agent mode.
import * as vscode from "vscode";
import type { Binary } from "./binary";

export function offerToAgentMode(binary: Binary): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const definitions = async () => {
    if (!vscode.workspace.isTrusted || !vscode.workspace.getConfiguration("utf").get("mcp.enabled")) return [];
    // The language server has reported a binary that does not run.
    const version = await binary.version().catch(() => undefined);
    const folder = vscode.workspace.workspaceFolders?.[0];
    if (!version || !folder) return [];
    // One server will do for all folders, since each tool takes a `project_dir`.
    const server = new vscode.McpStdioServerDefinition("utf", binary.path, ["mcp"], {}, version);
    server.cwd = folder.uri;
    return [server];
  };
  return vscode.Disposable.from(
    changed,
    vscode.lm.registerMcpServerDefinitionProvider("utf", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: definitions,
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("utf") && changed.fire()),
  );
}
