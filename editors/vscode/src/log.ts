import * as vscode from "vscode";

export const log = vscode.window.createOutputChannel("utf", { log: true });
