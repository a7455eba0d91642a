// Tells a view that the project on disk may have changed, once the changes have settled.
import * as vscode from "vscode";
import { REQUIREMENT_EXTENSIONS } from "../languages";

const SETTLING_MS = 700;
/** Not the registry's side files, which reading it touches. */
const WATCHED = `**/*.{py,ts,tsx,mts,cts,js,jsx,mjs,cjs,java,go,cc,cpp,cxx,h,hpp,db,${REQUIREMENT_EXTENSIONS}}`;

export function onProjectChange(listener: () => void): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const tellSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(listener, SETTLING_MS);
  };
  const watcher = vscode.workspace.createFileSystemWatcher(WATCHED);
  const { onDidChange, onDidCreate, onDidDelete } = watcher;
  const events = [onDidChange, onDidCreate, onDidDelete, vscode.workspace.onDidChangeWorkspaceFolders];
  return vscode.Disposable.from(watcher, ...events.map((event) => event(tellSoon)), {
    dispose: () => clearTimeout(timer),
  });
}
