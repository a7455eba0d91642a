import * as vscode from "vscode";
import { ALL } from "../engine/client";
import { improve } from "../loop/improve";
import * as md from "../markdown";
import type { Command } from "./command";
import { propose } from "./propose";
import { linesOf, sourcesOf } from "./targets";

const TYPES = ["unit", "integration", "api", "e2e", "security", "performance", "contract"];
/** A scaffold is there to be rewritten or dropped. It still may not be skipped. */
const NOT_FOR_SCAFFOLDS = ["removed-assertion", "loosened-assertion", "deleted-test"];

export const generateTests: Command = {
  name: "generate-tests",
  id: "utf.generateTests",
  title: "Generated tests",

  async askForPrompt({ targets, project }) {
    const [first] = sourcesOf(targets, "a source file");
    const { recommended_types: suggested } = await project.call("suggest_test_types", {
      source_code: first?.document.getText(),
      file_path: first?.uri.fsPath,
    });
    const items = [...new Set([...suggested.map((type) => type.test_type), ...TYPES])].map((label) => ({
      label,
      description: suggested.find((type) => type.test_type === label)?.rationale[0],
    }));
    return (await vscode.window.showQuickPick(items, { title: "Which kind of tests?" }))?.label;
  },

  async run(request, reply, { edits }) {
    const firstWord = request.prompt.split(/\W/, 1)[0]?.toLowerCase();
    const type = TYPES.find((each) => each === firstWord) ?? "unit";
    for (const target of sourcesOf(request.targets, "a source file")) {
      const { uri: source, document } = target;
      const project = await request.project.at(source);
      reply.progress("Drafting");
      const scaffold = await project.call("generate_tests", {
        test_type: type,
        file_path: source.fsPath,
        source_code: document.getText(),
        lines: linesOf(target),
        new_file: true,
        limit: ALL,
      });
      if (!scaffold.suggested_path) {
        reply.say("**There is nothing to test here.**", md.list(scaffold.gaps.map(md.message)));
        continue;
      }
      const [uri, earlier] = [project.uriOf(scaffold.suggested_path), scaffold.suite_code];
      const check = (text: string) =>
        project.call("check_tests", {
          paths: [uri.fsPath],
          buffer: { text, earlier },
          ignore: NOT_FOR_SCAFFOLDS,
          limit: ALL,
        });
      reply.say(
        `Drafted ${type} tests for ${md.link(vscode.workspace.asRelativePath(source), source)}, as ${md.text(scaffold.suggested_path)}.`,
        md.list(scaffold.gaps.map(md.message)),
      );
      const draft = { text: earlier, report: await check(earlier) };
      const outcome = await improve({ ...request, project }, reply, {
        goal: `Finish this draft of ${type} tests. Delete a scaffold only if it is of no use.`,
        uri,
        draft,
        context: request.targets.map((target) => target.uri),
        check,
      });
      const dropped = draft.report.summary.tests - outcome.report.summary.tests;
      if (dropped > 0) reply.say(`The model dropped ${dropped} of the ${draft.report.summary.tests} scaffolds.`);
      await propose({ uri }, outcome, { ...request, project }, reply, edits);
    }
    return [{ command: "coverage-gaps", label: "Find the remaining gaps" }];
  },
};
