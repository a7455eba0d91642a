// The loop: the model fills in the engine's draft, the engine judges it, and the findings go back to the model.
import * as vscode from "vscode";
import type { Reply, Request } from "../commands/command";
import type { CheckReport } from "../engine/results";
import { Failure } from "../failure";
import * as md from "../markdown";
import { readAnswer } from "./answer";
import { type Attempt, harms, objections } from "./attempt";
import { briefing, task } from "./prompts";

const MOST_ROUNDS = 3;
const OBJECTIONS_SHOWN = 3;

export interface Job {
  goal: string;
  /** Where the file is, or will be. */
  uri: vscode.Uri;
  draft: Attempt;
  /** Files for the model to read, besides those that the draft imports. */
  context: vscode.Uri[];
  check(text: string): Promise<CheckReport>;
}

/** The best attempt that does no harm, which with no model is the draft. */
export async function improve(request: Request, reply: Reply, job: Job): Promise<Attempt> {
  const { model, token } = request;
  let best = job.draft;
  if (!model || objections(best).length === 0) return best;
  const background = await briefing(request, job, model);
  let refusal: string[] = [];
  for (let round = 1; round <= MOST_ROUNDS; round++) {
    reply.progress(`Round ${round} of ${MOST_ROUNDS}: ${model.name} is writing`);
    const messages = [background, task(job, best, refusal)].map((text) => vscode.LanguageModelChatMessage.User(text));
    let answer = "";
    try {
      for await (const part of (await model.sendRequest(messages, {}, token)).text) answer += part;
    } catch (error) {
      if (token.isCancellationRequested) throw new vscode.CancellationError();
      reply.say(`Round ${round}: the model failed. ${md.text(Failure.from(error).message)}`);
      break;
    }
    const read = readAnswer(answer, best.text);
    const attempt = "text" in read ? { text: read.text, report: await job.check(read.text) } : undefined;
    refusal = attempt ? harms(attempt, job.draft) : "fault" in read ? [read.fault] : [];
    const left = attempt && refusal.length === 0 ? objections(attempt) : refusal;
    if (attempt && refusal.length === 0) {
      if (left.length < objections(best).length) best = attempt;
      else refusal = left;
    }
    if (left.length === 0) {
      reply.say(`Round ${round}: accepted.`);
      break;
    }
    const more = left.length > OBJECTIONS_SHOWN ? [`And ${left.length - OBJECTIONS_SHOWN} more.`] : [];
    reply.say(`Round ${round}: rejected.`, md.list([...left.slice(0, OBJECTIONS_SHOWN), ...more].map(md.message)));
  }
  return best;
}
