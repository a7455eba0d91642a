/** VS Code's names for the languages that utf judges. */
export const LANGUAGES = [
  "python",
  "typescript",
  "typescriptreact",
  "javascript",
  "javascriptreact",
  "java",
  "go",
  "cpp",
];

/** The kinds of file that may hold requirements, for a glob. The engine knows which ones do. */
export const REQUIREMENT_EXTENSIONS = "md,markdown,mdx,txt,text,rst,adoc,csv,tsv,yaml,yml,json,feature";
