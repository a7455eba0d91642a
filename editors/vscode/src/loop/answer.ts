// Reads a file out of a model's answer.

export const EDIT_FORMAT =
  "<<<<<<< SEARCH\nlines that occur exactly once in the file\n=======\nwhat takes their place\n>>>>>>> REPLACE";

const EDIT = /^<{7} SEARCH *\n([^]*?)^={7} *\n([^]*?)^>{7} REPLACE/gm;
const CODE_BLOCK = /^(`{3,})[^`\n]*\n([^]*?)^\1`* *$/gm;

/** The editor turns them back into the document's own line endings. */
export const withLineFeeds = (text: string): string => text.replaceAll("\r\n", "\n");

/** `file` with the answer's edits made, or else the answer's longest code block. */
export function readAnswer(answer: string, file: string): { text: string } | { fault: string } {
  const given = withLineFeeds(answer);
  const edits = [...given.matchAll(EDIT)];
  if (edits.length === 0) {
    const [text] = [...given.matchAll(CODE_BLOCK)].map((block) => block[2] ?? "").sort((a, b) => b.length - a.length);
    return text?.trim() ? { text } : { fault: "The answer held no complete code block." };
  }
  let text = file.endsWith("\n") ? file : `${file}\n`;
  for (const [, sought = "", replacement = ""] of edits) {
    const parts = `\n${text}`.split(`\n${sought}`);
    if (!sought || parts.length !== 2)
      return { fault: `No edit was made, since these lines do not occur exactly once: ${sought.trim()}` };
    text = parts.join(`\n${replacement}`).slice(1);
  }
  return { text };
}
