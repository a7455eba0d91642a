import * as vscode from "vscode";

/** The text editors, and the diffs by their right side. */
export function tabsShowing(isWanted: (uri: vscode.Uri) => boolean): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => {
      if (input instanceof vscode.TabInputTextDiff) return isWanted(input.modified);
      return input instanceof vscode.TabInputText && isWanted(input.uri);
    });
}
