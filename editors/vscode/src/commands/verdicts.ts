// A check's result, for people.
import * as path from "node:path";
import type { Project } from "../engine/project";
import type { CheckReport, Finding, TestRow } from "../engine/results";
import * as md from "../markdown";

const lowestScore = ({ tests }: CheckReport) =>
  md.score(tests.reduce((least, test) => Math.min(least, test.score), tests.length > 0 ? 1 : 0));

/** Short enough for a tab. */
export const brief = (report: CheckReport): string =>
  `${lowestScore(report)}${report.summary.blocked > 0 ? ", blocked" : ""}`;

function headline(report: CheckReport): string {
  const { summary } = report;
  if (summary.tests === 0) return "No test was found.";
  const counts = { blocked: summary.blocked, waived: summary.waived, "not judged": summary.unjudged ?? 0 };
  const others = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([word, count]) => `, ${count} ${word}`);
  return `${summary.passed} of ${md.counted(summary.tests, "test")} accepted${others.join("")}. Lowest score: ${lowestScore(report)}.`;
}

/** `isSaved` is false for text that is in no file yet, to which nothing can link. */
export function verdicts(report: CheckReport, project: Project, isSaved = true): string[] {
  const place = (title: string, { file, line }: TestRow | Finding) =>
    isSaved ? md.link(title, project.uriOf(file), line) : md.text(title);
  // A row does not say whether its test was waived or could not be judged, so it is called accepted only if none was.
  const isClear = report.summary.passed + report.summary.blocked === report.summary.tests;
  const verdict = (test: TestRow) =>
    (test.blocked ? "**blocked**" : isClear ? "accepted" : "not blocked") + (test.hollow ? ", cannot fail" : "");
  const isOneFile = report.buffer !== undefined;
  const rows = report.tests
    .toSorted((a, b) => Number(b.blocked) - Number(a.blocked))
    .map((test) => `${place(test.name, test)}: ${md.score(test.score)}, ${verdict(test)}`);
  const findings = (blocks: boolean) =>
    report.findings
      .filter((finding) => finding.blocks === blocks)
      .map(
        (finding) =>
          `${place(isOneFile ? `Line ${finding.line}` : `${path.basename(finding.file)}:${finding.line}`, finding)}: ${md.message(finding.message)} (${md.text(finding.rule)})`,
      );
  return [
    `**${md.text(headline(report))}**`,
    md.list(rows),
    md.section("What blocks", findings(true)),
    md.section("Notes", [...findings(false), ...(report.notes ?? []).map(md.message)]),
  ];
}
