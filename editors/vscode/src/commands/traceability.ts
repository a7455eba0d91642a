import { ALL } from "../engine/client";
import { inWords, testsByRequirement } from "../engine/matrix";
import type { Project } from "../engine/project";
import type { Requirement, TracedTest } from "../engine/results";
import * as md from "../markdown";
import type { Command } from "./command";

const TESTS_IN_A_CELL = 4;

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
    const cell = (tests: TracedTest[] = []) =>
      tests
        .slice(0, TESTS_IN_A_CELL)
        .map((test) => testLink(test.test_id, test))
        .join(", ") + (tests.length > TESTS_IN_A_CELL ? ` and ${tests.length - TESTS_IN_A_CELL} more` : "");
    // A long table is cut, so what needs work comes first.
    const rows = result.matrix.toSorted((a, b) => Number(a.status === "verified") - Number(b.status === "verified"));
    reply.say(
      `**${md.message(result.verdict)}**`,
      md.table(
        ["Requirement", "Status", "Tests"],
        rows.map((row) => [requirementLink(row, project), inWords(row.status), cell(citing.get(row.requirement_id))]),
      ),
      md.section(
        "Tests that cite no requirement",
        result.untraced_tests.map((test) => testLink(test.name, test)),
      ),
    );
    reply.button({ title: "Show Requirements", command: "utf.requirements.focus" });
    return [
      { command: "coverage-gaps", label: "Find the gaps" },
      { command: "report", label: "Write the report" },
    ];
  },
};
