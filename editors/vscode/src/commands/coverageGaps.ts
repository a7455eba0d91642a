import * as vscode from "vscode";
import { ALL } from "../engine/client";
import * as md from "../markdown";
import type { Command } from "./command";
import { isSource } from "./targets";
import { requirementLink } from "./traceability";

export const coverageGaps: Command = {
  name: "coverage-gaps",
  id: "utf.coverageGaps",
  title: "Coverage gaps",

  async run({ targets, project }, reply) {
    const asked = targets.filter((target) => isSource(target) || !target.document).map(({ uri }) => uri);
    const analyse = (uris: vscode.Uri[]) =>
      project.call("analyze_coverage", { paths: uris.map((uri) => uri.fsPath), limit: ALL });
    let [scope, result] = [asked.map((uri) => vscode.workspace.asRelativePath(uri)).join(", "), await analyse(asked)];
    // A test file has no symbols of its own to cover.
    if (asked.length > 0 && result.unreached.length + result.covered_paths.length + result.errors.length === 0)
      [scope, result] = ["", await analyse([])];

    const gaps = result.unreached.map(({ file, line, symbol, error, condition }) => {
      const place = md.link(symbol, project.uriOf(file), line);
      return error
        ? `${place}: no test expects ${md.text(error)}${condition ? ` when ${md.message(`\`${condition}\``)}` : ""}`
        : `${place}: no test reaches it`;
    });
    reply.say(
      md.text(scope || "The whole project"),
      `**${md.text(result.summary)}**`,
      md.list(gaps),
      md.section("Not read", result.errors.map(md.message)),
    );

    if (result.mutation) {
      const survivors = result.mutation.survivors.map(
        ({ file, line, change }) => `${md.link(`${file}:${String(line)}`, project.uriOf(file), line)}: ${md.message(change)}`,
      );
      reply.say(md.section("Changes that no test noticed", survivors), md.message(result.mutation.summary));
    }

    const { matrix } = await project.call("build_traceability_matrix", { limit: ALL });
    const uncovered = matrix.filter((row) => row.status === "uncovered");
    reply.say(
      md.section(
        "Requirements with no test",
        uncovered.map((row) => requirementLink(row, project)),
      ),
      md.text(result.note),
    );
    return [{ command: "generate-tests", label: "Generate tests" }];
  },
};
