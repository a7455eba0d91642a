import * as vscode from "vscode";
import { ALL } from "../engine/client";
import type { Project } from "../engine/project";
import * as md from "../markdown";
import type { Command, FollowUp, Reply } from "./command";
import { isSource, linesOf, type Target } from "./targets";
import { verdicts } from "./verdicts";

export const validateContract: Command = {
  name: "validate-contract",
  id: "utf.validateContract",
  title: "Contracts",

  async run({ prompt, targets, project }, reply) {
    if (prompt.includes("\n")) return validateText(/```.*\n([^]*)```/.exec(prompt)?.[1] ?? prompt, project, reply);
    const followUps: FollowUp[] = [];
    for (const target of targets.length > 0 ? targets : [{ uri: project.uriOf(".") }]) {
      const { uri, document, selection } = target;
      if (document && (uri.scheme !== "file" || (selection && !isSource(target)))) {
        await validateText(document.getText(selection), project, reply);
      } else if (await check(target, await project.at(uri), reply)) {
        followUps[0] = { command: "fix", label: "Fix the blocked tests" };
      }
    }
    return [...followUps, { command: "traceability", label: "Trace the requirements" }];
  },
};

/** Whether there is something to fix in a file. */
async function check(target: Target, project: Project, reply: Reply): Promise<boolean> {
  const lines = linesOf(target);
  const buffer = isSource(target) ? { text: target.document.getText(), lines } : undefined;
  const report = await project.call("check_tests", { paths: [target.uri.fsPath], buffer, limit: ALL });
  const name = vscode.workspace.asRelativePath(target.uri);
  const place = buffer ? md.link(name, target.uri, lines?.[0]) : md.text(name);
  reply.say(lines ? `${place}, lines ${lines.join(" to ")}` : place, ...verdicts(report, project));
  return buffer !== undefined && report.summary.blocked > 0;
}

/** For a test or a contract that is in no file. */
async function validateText(text: string, project: Project, reply: Reply): Promise<FollowUp[]> {
  const result = await project.call("validate_test_contract", { test_content: text, limit: ALL });
  reply.say(`**${md.text(result.summary)}**`, md.list(result.violation_messages.map(md.message)));
  return [];
}
