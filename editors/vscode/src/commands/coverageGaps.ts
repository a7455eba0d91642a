import { ALL } from "../engine/client";
import * as md from "../markdown";
import type { Command } from "./command";
import { requirementLink } from "./traceability";

export const coverageGaps: Command = {
  name: "coverage-gaps",
  id: "utf.coverageGaps",
  title: "Coverage gaps",

  async run({ project }, reply) {
    const { matrix } = await project.call("build_traceability_matrix", { limit: ALL });
    const uncovered = matrix.filter((row) => row.status === "uncovered");
    reply.say(md.section("Requirements with no test", uncovered.map((row) => requirementLink(row, project))));
    return [{ command: "generate-tests", label: "Generate tests" }];
  },
};
