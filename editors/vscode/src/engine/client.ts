// One long-lived `utf mcp`, through which every operation runs. It starts on first use, and again after a crash.
import * as os from "node:os";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema, ListToolsResultSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";
import * as vscode from "vscode";
import type { Binary } from "../binary";
import { Failure, RESTART, SHOW_LOG, requireTrust } from "../failure";
import { log } from "../log";

/** The `limit` for a whole list. */
export const ALL = 1_000_000;
/** The user can cancel, and operations that run tests have limits of their own. */
const PATIENCE_MS = 24 * 3_600_000;

export interface CallOptions {
  token?: vscode.CancellationToken;
  onProgress?: (stage: string) => void;
  onWarning?: (warning: string) => void;
}

interface Connection {
  client: Client;
  tools: Tool[];
}

export class Engine {
  private connection?: Promise<Connection>;

  constructor(
    private readonly binary: Binary,
    private readonly version: string,
  ) {}

  async tools(): Promise<Tool[]> {
    return (await this.connected()).tools;
  }

  /** The eight sections and their scoring, in Markdown. */
  async contractGuide(): Promise<string> {
    const { contents } = await (await this.connected()).client.readResource({ uri: "utf://contract" });
    return contents.map((content) => ("text" in content ? content.text : "")).join("");
  }

  /** In an untrusted workspace, only the tools that declare themselves read-only may be called. */
  async call(name: string, args: object, { token, onProgress, onWarning }: CallOptions = {}): Promise<unknown> {
    const { client, tools } = await this.connected();
    const tool = tools.find((each) => each.name === name);
    if (!tool) throw new Failure(`${this.binary.path} has no tool ${name}. Use a newer binary.`);
    if (!tool.annotations?.readOnlyHint) requireTrust("Writing in the project, or running its code,");
    // A repository's configuration can name programs for git to run.
    if ("since" in args) requireTrust("Comparing with a revision");
    if (token?.isCancellationRequested) throw new vscode.CancellationError();

    const abort = new AbortController();
    const cancellation = token?.onCancellationRequested(() => abort.abort());
    const request = { method: "tools/call", params: { name, arguments: { ...args } } };
    const result = await client
      .request(request, CallToolResultSchema, {
        signal: abort.signal,
        timeout: PATIENCE_MS,
        onprogress: ({ message }) => message && onProgress?.(message),
      })
      .catch((error) => {
        if (abort.signal.aborted) throw new vscode.CancellationError();
        throw new Failure(`The server gave no answer (${Failure.from(error).message}). Try again.`, [
          RESTART,
          SHOW_LOG,
        ]);
      })
      .finally(() => cancellation?.dispose());

    // The first item repeats the result, and the others are warnings.
    const texts = result.content.flatMap((item) => (item.type === "text" ? [item.text] : []));
    for (const warning of texts.slice(1)) {
      log.warn(warning);
      onWarning?.(warning);
    }
    if (result.isError) throw new Failure(String(result.structuredContent?.error ?? texts[0]));
    return result.structuredContent;
  }

  async stop(): Promise<void> {
    const connection = this.connection;
    this.connection = undefined;
    await connection?.then(
      ({ client }) => client.close(),
      () => undefined,
    );
  }

  private connected(): Promise<Connection> {
    if (this.connection) return this.connection;
    const forget = () => {
      if (this.connection === connection) this.connection = undefined;
    };
    const connection = this.connect(forget);
    connection.catch(forget);
    return (this.connection = connection);
  }

  private async connect(onClose: () => void): Promise<Connection> {
    await this.binary.version();
    const transport = new StdioClientTransport({
      command: this.binary.path,
      args: ["mcp"],
      cwd: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.tmpdir(),
      // The SDK would pass on only a few variables.
      env: process.env as Record<string, string>,
      stderr: "pipe",
    });
    transport.stderr?.on("data", (chunk) => log.info(String(chunk).trimEnd()));
    const client = new Client({ name: "utf-vscode", version: this.version });
    client.onclose = onClose;
    await client.connect(transport);
    // `listTools` would also compile every output schema.
    const { tools } = await client.request({ method: "tools/list" }, ListToolsResultSchema);
    return { client, tools };
  }
}
