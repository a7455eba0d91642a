// What the chat participant and the Command Palette share.
import type * as vscode from "vscode";
import type { Reply, Request, Services } from "../commands/command";
import { type Targets, projectOf } from "../commands/targets";
import type { Engine } from "../engine/client";
import * as md from "../markdown";

export interface Front extends Services {
  engine: Engine;
  targets: Targets;
}

export async function requestOf(
  front: Front,
  reply: Reply,
  token: vscode.CancellationToken,
  chat?: vscode.ChatRequest,
): Promise<Request> {
  const targets = await front.targets.of(chat?.references);
  const warned = new Set<string>();
  const onWarning = (warning: string) => {
    if (!warned.has(warning)) reply.say(`> ${md.message(warning)}`);
    warned.add(warning);
  };
  const project = await projectOf(front.engine, targets, { token, onWarning });
  return { prompt: chat?.prompt.trim() ?? "", targets, project, model: chat?.model, token };
}
