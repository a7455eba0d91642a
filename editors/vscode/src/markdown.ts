// Builds the Markdown of answers. It may link to commands, so whatever comes from a project must go through `text`.
import type * as vscode from "vscode";

export const OPEN = "utf.open";
/** How many items a list shows. There are no tables, since a narrow Chat view breaks their words. */
const SHOWN = 50;

/** On one line, and with no markup. */
export const text = (plain: string): string => plain.replace(/\s+/g, " ").replace(/[\\`*_[\]()<>#+!|~&$:-]/g, "\\$&");

/** As `text`, but keeps the `code` in a message of the engine's. */
export const message = (plain: string): string =>
  plain
    .split(/(?<!`)(`[^`\r\n]+`)(?!`)/)
    .map((part, index) => (index % 2 ? part : text(part)))
    .join("");

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Never rounded up to a pass. */
export const score = (value: number): string => value.toFixed(3).replace(/0$/, "");

export function commandUri({ command, arguments: args = [] }: Omit<vscode.Command, "title">): string {
  // VS Code decodes the query twice.
  const query = encodeURIComponent(JSON.stringify(args).replaceAll("%", "\\u0025"));
  return `command:${command}?${query.replaceAll("(", "%28").replaceAll(")", "%29")}`;
}

export const link = (title: string, uri: vscode.Uri, line = 1): string =>
  `[${text(title)}](${commandUri({ command: OPEN, arguments: [uri.fsPath, line] })})`;

const rest = (total: number): string => (total > SHOWN ? `\n\nAnd ${total - SHOWN} more.` : "");

export const list = (items: string[]): string =>
  items
    .slice(0, SHOWN)
    .map((item) => `- ${item}`)
    .join("\n") + rest(items.length);

export const section = (title: string, items: string[]): string =>
  items.length ? `**${title}**\n\n${list(items)}` : "";

export function fenced(code: string, language = ""): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code.replace(/\n$/, "")}\n${fence}`;
}
