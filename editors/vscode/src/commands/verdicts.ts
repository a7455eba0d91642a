// A check's result, for people.
import * as path from "node:path";
import type { Project } from "../engine/project";
import type { CheckReport, Finding, TestRow } from "../engine/results";
import * as md from "../markdown";

export function headline({ summary, tests }: CheckReport): string {
  if (summary.tests === 0) return "No test was found.";
  const counts = { blocked: summary.blocked, waived: summary.waived, "not judged": summary.unjudged ?? 0 };
  const others = Object.entries(counts).filter(([, count]) => count > 0).map(([word, count]) => `, ${count} ${word}`);
  const lowest = tests.reduce((least, test) => Math.min(least, test.score), 1);
  return `${summary.passed} of ${md.counted(summary.tests, "test")} accepted${others.join("")}. Lowest score: ${md.score(lowest)}.`;
}

/** `isSaved` is false for text that is in no file yet, to which nothing can link. */
export function verdicts(report: CheckReport, project: Project, isSaved = true): string[] {
  const place = (title: string, { file, line }: TestRow | Finding) => (isSaved ? md.link(title, project.uriOf(file), line) : md.text(title));
  const verdict = (test: TestRow) => (test.hollow ? (test.blocked ? "**blocked**, cannot fail" : "waived, cannot fail") : test.blocked ? "**blocked**" : "");
  const rows = report.tests
    .toSorted((a, b) => Number(b.blocked) - Number(a.blocked))
    .map((test) => [place(test.name, test), md.score(test.score), verdict(test) || (report.summary.unjudged ? "not blocked" : "accepted")]);
  const findings = (blocks: boolean) =>
    report.findings
      .filter((finding) => finding.blocks === blocks)
      .map((finding) => `${place(`${path.basename(finding.file)}:${finding.line}`, finding)} ${md.message(finding.message)} (${md.text(finding.rule)})`);
  return [
    `**${md.text(headline(report))}**`,
    md.table(["Test", "Score", "Verdict"], rows),
    md.section("What blocks", findings(true)),
    md.section("Notes", [...findings(false), ...(report.notes ?? []).map(md.message)]),
  ];
}
