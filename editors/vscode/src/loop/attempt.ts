// One version of a test file, with the engine's verdict on it.
import type { CheckReport, Finding } from "../engine/results";

export const HOLE = "UTF-HOLE";
/** With one of these an edit is worse than none, however well it scores. */
const HARMS = [
  "removed-assertion",
  "loosened-assertion",
  "new-skip",
  "deleted-test",
  "focused-test",
  "syntax-error",
  "unreadable-file",
];

export interface Attempt {
  text: string;
  report: CheckReport;
}

/** The numbers of their lines. */
export const holesIn = (text: string): number[] =>
  text.split("\n").flatMap((line, index) => (line.includes(HOLE) ? [index + 1] : []));

export const describe = ({ line, test, rule, message }: Finding): string =>
  `Line ${line}${test ? `, ${test}` : ""}: ${message} (${rule})`;

const waivers = (text: string) => text.match(/\butf\s*:\s*ignore/gi)?.length ?? 0;

/** Why an attempt may not be offered in the draft's place. */
export function harms({ text, report }: Attempt, draft: Attempt): string[] {
  const found = (findings: Finding[], rule: string) => findings.filter((finding) => finding.rule === rule);
  const added = HARMS.filter((rule) => found(report.findings, rule).length > found(draft.report.findings, rule).length);
  return [
    ...added.flatMap((rule) => found(report.findings, rule).map(describe)),
    ...(report.summary.tests === 0 ? ["The file holds no test."] : []),
    ...(waivers(text) > waivers(draft.text)
      ? ["A `utf: ignore` comment was added. Only the user may waive a finding."]
      : []),
  ];
}

/** What is still to be done. */
export function objections({ text, report }: Attempt): string[] {
  return [
    ...report.findings.filter((finding) => finding.blocks).map(describe),
    ...holesIn(text).map((line) => `Line ${line}: fill the ${HOLE}, and remove the mark.`),
  ];
}
