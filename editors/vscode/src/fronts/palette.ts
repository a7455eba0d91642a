// The same commands in the Command Palette, with no model. The answer is a page beside the editor.
import * as vscode from "vscode";
import { COMMANDS } from "../commands";
import type { Command, Reply } from "../commands/command";
import { registerCommand } from "../failure";
import { type Front, requestOf } from "./front";

export function registerPalette(front: Front): vscode.Disposable {
  return vscode.Disposable.from(...COMMANDS.map((command) => registerCommand(command.id, () => run(command, front))));
}

function run(command: Command, front: Front): Thenable<void> {
  const options = { location: vscode.ProgressLocation.Notification, title: `utf: ${command.title}`, cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const paragraphs: string[] = [];
    const buttons: vscode.Command[] = [];
    const reply: Reply = {
      progress: (message) => progress.report({ message }),
      say: (...more) => paragraphs.push(...more.filter(Boolean)),
      button: (button) => buttons.push(button),
    };
    try {
      const request = await requestOf(front, reply, token);
      const prompt = command.askForPrompt ? await command.askForPrompt(request) : "";
      if (prompt === undefined) return;
      for (const { command: name, label } of await command.run({ ...request, prompt }, reply, front)) {
        const next = COMMANDS.find((each) => each.name === name);
        if (next) buttons.push({ title: label, command: next.id });
      }
    } finally {
      // What was learnt before a failure is still worth showing.
      if (paragraphs.length > 0) front.pages.showAnswer(command.title, paragraphs.join("\n\n"), buttons);
    }
  });
}
