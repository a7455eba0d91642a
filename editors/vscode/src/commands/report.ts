import * as md from "../markdown";
import type { Command } from "./command";

export const report: Command = {
  name: "report",
  id: "utf.report",
  title: "Report",

  async run({ project, model }, reply, { pages }) {
    const result = await project.call("generate_report", { formats: ["html", "junit", "json"] });
    const page = result.report_path?.html;
    if (!page) {
      reply.say(md.text(result.error ?? result.verdict));
      return [{ command: "generate-tests", label: "Generate tests" }];
    }
    await pages.showReport(page);
    // From the Command Palette, the page is the whole answer.
    if (!model) return [];
    const counts = `${result.failing_count} failing, ${result.blocked_count} blocked`;
    reply.say(
      `**${md.message(result.verdict)}**`,
      `${md.counted(result.test_count, "test")}: ${counts}. Mean score: ${md.score(result.suite_contract_score)}.`,
    );
    reply.button({ title: "Open Report", command: "utf.openReport", arguments: [page] });
    return [{ command: "traceability", label: "Trace the requirements" }];
  },
};
