// The Jest plugin's recommended rules, with their default options and no other rules.
import parser from "@typescript-eslint/parser";
import jest from "eslint-plugin-jest";

export default [
  {
    ...jest.configs["flat/recommended"],
    files: ["**/*.js", "**/*.ts"],
    settings: { jest: { version: 29 } },
  },
  {
    files: ["**/*.ts"],
    languageOptions: { parser },
    // zod imports `test` from Vitest. Unless told so, the plugin sees no tests there.
    settings: { jest: { globalPackage: "vitest" } },
  },
];
