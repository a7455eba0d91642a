import { ALL } from "../engine/client";
import { RESTART } from "../failure";
import * as md from "../markdown";
import type { Command } from "./command";

const IDS_IN_A_LINE = 12;

const ids = (all: string[]) =>
  md.text(all.slice(0, IDS_IN_A_LINE).join(", ")) +
  (all.length > IDS_IN_A_LINE ? ` and ${all.length - IDS_IN_A_LINE} more` : "");

export const status: Command = {
  name: "status",
  id: "utf.status",
  title: "Status",

  async run({ project }, reply, { server }) {
    const { version, tools } = await project.call("health");
    reply.say(`**Server:** utf ${md.text(version)}, with ${tools} tools. The language server is ${server.state}.`);
    if (server.state === "stopped") reply.button(RESTART);

    const {
      coverage_health: health,
      gap_analysis: gaps,
      flaky_tests: flaky,
    } = await project.call("feedback_status", { limit: ALL });
    const others = `${health.failing} failing, ${health.gap_tests} blocked, ${health.stale} stale, ${health.not_run} not run`;
    reply.say(
      `**Project ${md.text(project.name)}:** ${health.status.replace("_", " ")}. ${health.passing} of ${md.counted(health.total_tests, "test")} verified: ${others}.`,
      health.at_risk_requirements.length > 0 ? `**At risk:** ${ids(health.at_risk_requirements)}` : "",
      flaky.length > 0 ? `**Flaky:** ${ids(flaky)}` : "",
      md.section("Next", gaps.recommendations.map(md.message)),
    );
    if (health.stale + health.not_run > 0) reply.button({ title: "Import Test Results", command: "utf.importResults" });
    return [
      { command: "traceability", label: "Trace the requirements" },
      { command: "report", label: "Write the report" },
    ];
  },
};
