// The engine, aimed at one project root.
import { realpath } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import type { CallOptions, Engine } from "./client";
import type { Results } from "./results";

export class Project {
  private constructor(
    readonly engine: Engine,
    readonly root: string,
    private readonly folder: { opened: string; real: string },
    private readonly options: CallOptions,
  ) {}

  /** The project that a file or folder belongs to. `options` apply to all its calls. */
  static async of(engine: Engine, uri: vscode.Uri, options: CallOptions = {}): Promise<Project> {
    const opened = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath ?? path.dirname(uri.fsPath);
    const health = (await engine.call(
      "health",
      { project_dir: opened, path: uri.fsPath },
      options,
    )) as Results["health"];
    return new Project(engine, health.project_dir, { opened, real: await realpath(opened) }, options);
  }

  /** The project of another file, with the same options. */
  at(uri: vscode.Uri): Promise<Project> {
    return Project.of(this.engine, uri, this.options);
  }

  /** The same project, with other options. */
  with(options: CallOptions): Project {
    return new Project(this.engine, this.root, this.folder, options);
  }

  async has(file: string): Promise<boolean> {
    return vscode.workspace.fs.stat(this.uriOf(file)).then(
      () => true,
      () => false,
    );
  }

  get name(): string {
    return path.basename(this.root);
  }

  async call<Name extends keyof Results>(name: Name, args: object = {}): Promise<Results[Name]> {
    return (await this.callByName(name, args)) as Results[Name];
  }

  callByName(name: string, args: object): Promise<unknown> {
    return this.engine.call(name, { ...args, project_dir: this.root }, this.options);
  }

  /** A path of the engine's, which has its links resolved, as the editor knows it. */
  uriOf(file: string): vscode.Uri {
    const { opened, real } = this.folder;
    const absolute = path.resolve(this.root, file);
    const inner = path.relative(real, absolute);
    return vscode.Uri.file(inner.split(path.sep)[0] === ".." ? absolute : path.resolve(opened, inner));
  }
}
