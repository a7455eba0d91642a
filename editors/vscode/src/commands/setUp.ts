// The commands that only the Command Palette has.
import * as vscode from "vscode";
import type { Binary } from "../binary";
import type { Project } from "../engine/project";
import { Failure, requireTrust } from "../failure";
import { counted } from "../markdown";

export async function init(project: Project, binary: Binary): Promise<void> {
  requireTrust("Setting a project up");
  const settings = ".utf/utf-config.yaml";
  if (!(await project.has(settings))) await binary.run(["init", "--project-dir", project.root]);
  await vscode.window.showTextDocument(project.uriOf(settings));
}

export async function importResults(project: Project): Promise<void> {
  const files = await vscode.window.showOpenDialog({
    title: "Import JUnit XML",
    defaultUri: project.uriOf("."),
    filters: { "JUnit XML": ["xml"] },
    canSelectMany: true,
  });
  if (!files) return;
  const result = await project.call("import_test_results", { junit_xml_path: files.map((file) => file.fsPath) });
  const counts = `${result.passed} passed, ${result.failed + result.errors} failed, ${result.skipped} skipped, ${result.unmatched} matched no test`;
  void vscode.window.showInformationMessage(`utf: Imported ${counted(result.imported, "case")}: ${counts}.`);
  await vscode.commands.executeCommand("utf.refreshRequirements");
  if (result.unread.length > 0) throw new Failure(result.unread.join("; "));
}
