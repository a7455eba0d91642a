import { ALL } from "../engine/client";
import { inWords, testsByRequirement } from "../engine/matrix";
import type { Project } from "../engine/project";
import type { Requirement, TracedTest } from "../engine/results";
import * as md from "../markdown";
import type { Command } from "./command";

const TESTS_SHOWN = 4;

export function requirementLink({ requirement_id: id, file, line, text }: Requirement, project: Project): string {
  return `${file ? md.link(id, project.uriOf(file), line ?? 1) : md.text(id)} ${md.text(text ?? "")}`;
}

export const traceability: Command = {
  name: "traceability",
  id: "utf.traceability",
  title: "Traceability",

  async run({ prompt, project }, reply) {
    const requirements = prompt.match(/\b[a-z]\w*-[\w.-]*\d\b/gi) ?? [];
    const result = await project.call("build_traceability_matrix", { requirements, limit: ALL });
    const citing = testsByRequirement(result);
    const testLink = (title: string, test: TracedTest) => md.link(title, project.uriOf(test.file), test.line);
    const describe = (row: Requirement) => {
      const tests = citing.get(row.requirement_id) ?? [];
      const links = tests.slice(0, TESTS_SHOWN).map((test) => testLink(test.test_id, test));
      const more = tests.length > TESTS_SHOWN ? ` and ${tests.length - TESTS_SHOWN} more` : "";
      return `${requirementLink(row, project)}  \n  **${inWords(row.status)}** ${links.join(", ")}${more}`;
    };
    // A long list is cut, so what needs work comes first.
    const rows = result.matrix.toSorted((a, b) => Number(a.status === "verified") - Number(b.status === "verified"));
    const untraced = result.untraced_tests.map((test) => `${testLink(test.name, test)} in ${md.text(test.file)}`);
    reply.say(
      `**${md.message(result.verdict)}**`,
      md.list(rows.map(describe)),
      md.section("Tests that cite no requirement", untraced),
    );
    reply.button({ title: "Show Requirements", command: "utf.requirements.focus" });
    return [
      { command: "coverage-gaps", label: "Find the gaps" },
      { command: "report", label: "Write the report" },
    ];
  },
};
