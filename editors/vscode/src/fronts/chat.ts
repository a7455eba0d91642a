// `@utf`.
import * as vscode from "vscode";
import { COMMANDS } from "../commands";
import type { FollowUp, Reply } from "../commands/command";
import { Failure } from "../failure";
import * as md from "../markdown";
import { type Front, requestOf } from "./front";
import { answerQuestion } from "./question";

function replyTo(stream: vscode.ChatResponseStream): Reply {
  return {
    progress: (stage) => stream.progress(md.text(stage)),
    button: (command) => stream.button(command),
    say(...paragraphs) {
      const markdown = new vscode.MarkdownString(
        paragraphs
          .filter(Boolean)
          .map((paragraph) => `${paragraph}\n\n`)
          .join(""),
      );
      markdown.isTrusted = { enabledCommands: [md.OPEN] };
      stream.markdown(markdown);
    },
  };
}

export function registerParticipant(front: Front): vscode.Disposable {
  const participant = vscode.chat.createChatParticipant("utf.chat", async (chat, context, stream, token) => {
    const reply = replyTo(stream);
    try {
      const request = await requestOf(front, reply, token, chat);
      const command = COMMANDS.find(({ name }) => name === chat.command);
      if (command) return { metadata: { followUps: await command.run(request, reply, front) } };
      await answerQuestion(request, chat.model, context, stream);
      return {};
    } catch (error) {
      if (token.isCancellationRequested) return {};
      const { message, remedies } = Failure.from(error);
      remedies.forEach(reply.button);
      return { errorDetails: { message: md.message(message) } };
    }
  });
  participant.iconPath = new vscode.ThemeIcon("checklist");
  participant.followupProvider = {
    provideFollowups: ({ metadata }) =>
      (metadata?.followUps ?? []).map((followUp: FollowUp) => ({ ...followUp, prompt: followUp.label })),
  };
  return participant;
}
