// Which `utf` to run.
import { execFile } from "node:child_process";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { Failure, RESTART, SET_PATH } from "./failure";

const PATIENCE_MS = 20_000;

export class Binary {
  constructor(private readonly extension: vscode.Uri) {}

  get path(): string {
    const chosen = vscode.workspace.isTrusted ? vscode.workspace.getConfiguration("utf").get("path", "").trim() : "";
    if (!chosen)
      return vscode.Uri.joinPath(this.extension, "bin", process.platform === "win32" ? "utf.exe" : "utf").fsPath;
    if (path.basename(chosen) === chosen) return chosen;
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
    return path.resolve(
      folder,
      chosen.replace(/^~(?=[\\/])/, os.homedir).replace("${workspaceFolder}", () => folder),
    );
  }

  /** Fails, with a way out, unless the binary runs and is utf. */
  async version(): Promise<string> {
    let cause = "it is some other program";
    try {
      const version = /^utf (\S+)/.exec(await this.run(["--version"]))?.[1];
      if (version) return version;
    } catch (error) {
      cause = Failure.from(error).message;
    }
    throw new Failure(`Cannot start ${this.path}: ${cause}. Correct utf.path, or clear it to use the bundled binary.`, [
      SET_PATH,
      RESTART,
    ]);
  }

  async run(args: string[]): Promise<string> {
    try {
      return (await promisify(execFile)(this.path, args, { timeout: PATIENCE_MS })).stdout;
    } catch (error) {
      const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
      const known =
        code === "ENOENT" ? "there is no such file" : code === "EACCES" ? "it may not be executed" : undefined;
      throw new Failure(known ?? (stderr?.trim() || message));
    }
  }
}
