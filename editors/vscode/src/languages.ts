/** VS Code's names for the languages that utf judges. */
export const LANGUAGES = ["python", "typescript", "typescriptreact", "javascript", "javascriptreact", "java", "go", "cpp"];
