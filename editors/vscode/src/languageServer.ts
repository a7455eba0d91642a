// Keeps `utf lsp` running.
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import type { Middleware } from "vscode-languageclient/node";
import type { Binary } from "./binary";
import { Failure, RESTART, SET_PATH, SHOW_LOG, showFailure } from "./failure";
import { LANGUAGES, REQUIREMENT_EXTENSIONS } from "./languages";
import { log } from "./log";

/** It is restarted unasked, until it has crashed this often in this time. */
const MOST_CRASHES = 3;
const CRASH_WINDOW_MS = 3 * 60_000;

const DOCUMENTS = [
  ...LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
  { scheme: "file", pattern: `**/*.{${REQUIREMENT_EXTENSIONS}}` },
];

/** The lenses' commands that do not run the project's code. */
const NEED_NO_SAVE = ["utf.lens.draft", "utf.lens.stop"];

/** Runners read the disk. The commands themselves are the server's, and the client library registers them. */
const saveBeforeRunning: Middleware["executeCommand"] = async (command, args, next) => {
  if (NEED_NO_SAVE.includes(command) || !vscode.workspace.getConfiguration("testing").get("saveBeforeTest", true))
    return next(command, args);
  await vscode.workspace.saveAll(false);
  return next(command, args);
};

export type ServerState = "starting" | "running" | "stopped";

export class LanguageServer {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeState = this.changed.event;
  state: ServerState = "starting";
  private client?: LanguageClient;
  private turn = Promise.resolve();
  private isQueued = false;

  constructor(private readonly binary: Binary) {}

  /** Requests that overlap collapse into one. */
  restart(): Promise<void> {
    if (this.isQueued) return this.turn;
    this.isQueued = true;
    this.turn = this.turn.then(async () => {
      this.isQueued = false;
      await this.stop();
      await this.start().catch((error) => this.giveUp(error));
    });
    return this.turn;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning())
      await client.dispose().catch((error) => log.warn(`The server did not stop cleanly: ${error}`));
  }

  private async start(): Promise<void> {
    this.enter("starting");
    log.info(`Starting utf ${await this.binary.version()} from ${this.binary.path}`);
    const crashes: number[] = [];
    const closed = () => {
      crashes.push(Date.now());
      const recent = crashes.filter((time) => Date.now() - time < CRASH_WINDOW_MS).length;
      if (recent < MOST_CRASHES) return { action: CloseAction.Restart, handled: true };
      this.giveUp(
        new Failure(`The server crashed ${recent} times, so tests are not being checked.`, [
          RESTART,
          SHOW_LOG,
          SET_PATH,
        ]),
      );
      return { action: CloseAction.DoNotRestart, handled: true };
    };
    const client = new LanguageClient(
      "utf",
      "utf",
      { command: this.binary.path, args: ["lsp"] },
      {
        documentSelector: DOCUMENTS,
        initializationOptions: { trusted: vscode.workspace.isTrusted },
        outputChannel: log,
        middleware: { executeCommand: saveBeforeRunning },
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        errorHandler: { error: () => ({ action: ErrorAction.Continue, handled: true }), closed },
      },
    );
    client.onDidChangeState(({ newState }) => newState === State.Running && this.enter("running"));
    this.client = client;
    await client.start();
  }

  private giveUp(error: unknown): void {
    this.enter("stopped");
    showFailure(error);
  }

  private enter(state: ServerState): void {
    this.state = state;
    this.changed.fire();
  }
}
