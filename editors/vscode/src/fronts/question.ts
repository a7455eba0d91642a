// A question with no command: the model answers, with the engine's tools at hand.
import * as vscode from "vscode";
import type { Request } from "../commands/command";
import { linesOf } from "../commands/targets";
import { Failure } from "../failure";

const { User, Assistant } = vscode.LanguageModelChatMessage;
const MOST_TURNS = 8;
const EARLIER_TURNS = 10;
const MOST_SELECTED_CHARACTERS = 8000;
/** No call is confirmed here, so beside the tools that only read there are just those of `/status` and `/report`. */
const HARMLESS_WRITERS = ["feedback_status", "generate_report"];

const ROLE = `You are utf. You answer questions on this project's tests, their contracts and their requirements.
Get every fact and figure from the tools, and say so if they do not tell. Paths start at the project root.
You cannot edit files: for that, point the user to /generate-tests or /fix.`;

function history(context: vscode.ChatContext): vscode.LanguageModelChatMessage[] {
  return context.history.slice(-EARLIER_TURNS).flatMap((turn) => {
    if (turn instanceof vscode.ChatRequestTurn)
      return [User(turn.command ? `/${turn.command} ${turn.prompt}` : turn.prompt)];
    const said = turn.response
      .map((part) => (part instanceof vscode.ChatResponseMarkdownPart ? part.value.value : ""))
      .join("");
    return said ? [Assistant(said.replace(/\(command:[^)]*\)/g, ""))] : [];
  });
}

function surroundings({ targets }: Request): string[] {
  return targets.map((target) => {
    const selected = target.selection && target.document?.getText(target.selection).slice(0, MOST_SELECTED_CHARACTERS);
    return `The user is looking at ${target.uri.fsPath}${selected ? `, lines ${linesOf(target)?.join(" to ")}:\n${selected}` : "."}`;
  });
}

export async function answerQuestion(
  request: Request,
  model: vscode.LanguageModelChat,
  context: vscode.ChatContext,
  stream: vscode.ChatResponseStream,
): Promise<void> {
  const { project, token } = request;
  const tools = (await project.engine.tools())
    .filter(
      ({ name, annotations }) =>
        (annotations?.readOnlyHint && !annotations.openWorldHint) || HARMLESS_WRITERS.includes(name),
    )
    .map(({ name, description = "", inputSchema }) => ({ name, description, inputSchema }));
  const perform = async ({ callId, name, input }: vscode.LanguageModelToolCallPart) => {
    stream.progress(`Calling ${name}`);
    const call = tools.some((tool) => tool.name === name)
      ? project.callByName(name, input)
      : Promise.reject(new Failure(`There is no tool ${name} here.`));
    const result = await call.catch((error) => {
      if (error instanceof vscode.CancellationError) throw error;
      return { error: Failure.from(error).message };
    });
    return new vscode.LanguageModelToolResultPart(callId, [new vscode.LanguageModelTextPart(JSON.stringify(result))]);
  };

  const briefing = [ROLE, await project.engine.contractGuide(), ...surroundings(request)].join("\n\n");
  const messages = [User(briefing), ...history(context), User(request.prompt || "What can you do?")];
  for (let turn = 0; turn < MOST_TURNS; turn++) {
    const parts: (vscode.LanguageModelTextPart | vscode.LanguageModelToolCallPart)[] = [];
    for await (const part of (await model.sendRequest(messages, { tools }, token)).stream) {
      if (part instanceof vscode.LanguageModelTextPart) stream.markdown(part.value);
      if (part instanceof vscode.LanguageModelTextPart || part instanceof vscode.LanguageModelToolCallPart)
        parts.push(part);
    }
    const calls = parts.filter((part) => part instanceof vscode.LanguageModelToolCallPart);
    if (calls.length === 0) return;
    messages.push(Assistant(parts), User(await Promise.all(calls.map(perform))));
    stream.markdown("\n\n");
  }
  throw new Failure(`The model had no answer after ${MOST_TURNS} rounds of tool calls. Ask something narrower.`);
}
