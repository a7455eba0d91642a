import * as vscode from "vscode";
import { ALL } from "../engine/client";
import { withLineFeeds } from "../loop/answer";
import { improve } from "../loop/improve";
import * as md from "../markdown";
import type { Command } from "./command";
import { propose } from "./propose";
import { linesOf, sourcesOf } from "./targets";
import { verdicts } from "./verdicts";

export const fix: Command = {
  name: "fix",
  id: "utf.fix",
  title: "Fix",

  async run(request, reply, { edits }) {
    const sources = sourcesOf(request.targets, "a test file");
    let hasAnswered = false;
    for (const target of sources) {
      const { uri, document } = target;
      const project = await request.project.at(uri);
      const original = document.getText();
      const [earlier, lines] = [withLineFeeds(original), linesOf(target)];
      const check = (buffer: object) =>
        project.call("check_tests", { paths: [uri.fsPath], buffer: { lines, ...buffer }, limit: ALL });

      const before = await check({ text: earlier });
      // An attached file with no test is there for the model to read.
      if (before.summary.tests === 0 && (hasAnswered || target !== sources.at(-1))) continue;
      hasAnswered = true;
      reply.say(md.link(vscode.workspace.asRelativePath(uri), uri));
      if (before.summary.blocked === 0) {
        reply.say("Nothing is blocked, so there is nothing to fix.", ...verdicts(before, project));
        continue;
      }
      const drafted = await check({ text: earlier, draft: true });
      const outcome = await improve({ ...request, project }, reply, {
        goal: "Mend the tests that have findings. Change no other test, and delete none.",
        uri,
        draft: { text: drafted.buffer?.text ?? earlier, report: drafted },
        context: request.targets.filter((other) => other !== target).map((other) => other.uri),
        check: (text) => check({ text, earlier }),
      });
      await propose({ uri, original }, outcome, { ...request, project }, reply, edits);
    }
    return [{ command: "validate-contract", label: "Check the file again" }];
  },
};
