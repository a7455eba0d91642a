// A command is written once. The chat participant and the Command Palette each supply a request and a reply.
import type * as vscode from "vscode";
import type { Project } from "../engine/project";
import type { LanguageServer } from "../languageServer";
import type { Edits } from "../views/edits";
import type { Pages } from "../views/pages";
import type { Target } from "./targets";

export interface Command {
  /** After the slash, in chat. */
  name: string;
  /** In the Command Palette. */
  id: string;
  title: string;
  /** Asks in the Command Palette for what is typed in chat. Nothing means that the user gave up. */
  askForPrompt?(request: Request): Promise<string | undefined>;
  run(request: Request, reply: Reply, services: Services): Promise<FollowUp[]>;
}

export interface Request {
  prompt: string;
  targets: Target[];
  project: Project;
  /** Absent in the Command Palette. */
  model?: vscode.LanguageModelChat;
  token: vscode.CancellationToken;
}

export interface Reply {
  progress(stage: string): void;
  /** Adds paragraphs that were built with `markdown.ts`. Empty ones are left out. */
  say(...paragraphs: string[]): void;
  button(command: vscode.Command): void;
}

export interface Services {
  server: LanguageServer;
  edits: Edits;
  pages: Pages;
}

export interface FollowUp {
  /** A command's name. */
  command: string;
  label: string;
}
