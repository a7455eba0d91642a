// What went wrong, with a way out.
import * as vscode from "vscode";
import { log } from "./log";

export const SHOW_LOG: vscode.Command = { title: "Show Log", command: "utf.showLog" };
export const RESTART: vscode.Command = { title: "Restart Server", command: "utf.restart" };
export const SET_PATH: vscode.Command = {
  title: "Open Settings",
  command: "workbench.action.openSettings",
  arguments: ["utf.path"],
};
export const TRUST: vscode.Command = { title: "Manage Trust", command: "workbench.trust.manage" };

export class Failure extends Error {
  constructor(
    message: string,
    readonly remedies: vscode.Command[] = [],
  ) {
    super(message);
  }

  static from(error: unknown): Failure {
    if (error instanceof Failure) return error;
    log.error(error instanceof Error ? error : String(error));
    return new Failure(error instanceof Error ? error.message : String(error), [SHOW_LOG]);
  }
}

export function requireTrust(what: string): void {
  if (!vscode.workspace.isTrusted) throw new Failure(`${what} needs a trusted workspace.`, [TRUST]);
}

/** A notification or a view would make a link of `[text](command:...)` in a file's name. */
export const unlinked = (message: string): string => message.replaceAll("](", "] (");

export function showFailure(error: unknown): void {
  if (error instanceof vscode.CancellationError) return;
  const { message, remedies } = Failure.from(error);
  void vscode.window.showErrorMessage(`utf: ${unlinked(message)}`, ...remedies).then((chosen) => {
    if (chosen) void vscode.commands.executeCommand(chosen.command, ...(chosen.arguments ?? []));
  });
}

/** Registers a command whose failure is shown with its remedies. */
export function registerCommand<Args extends unknown[]>(
  id: string,
  run: (...args: Args) => unknown,
): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (...args: Args) => {
    try {
      await run(...args);
    } catch (error) {
      showFailure(error);
    }
  });
}
