// Patterns are from the repository's root, where .ci/lint-js starts ESLint.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const reportScript = "server/ops/src/report/html/*.js";

export default defineConfig(
  {
    files: ["**/*.{js,cjs,mjs,jsx,ts,cts,mts,tsx}"],
    extends: [js.configs.recommended],
    rules: { eqeqeq: "error", "no-eval": "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["**/*.{ts,cts,mts,tsx}"], extends: [typescript.configs.strict] },
  { ignores: [reportScript], languageOptions: { globals: globals.node } },
  { files: [reportScript], languageOptions: { sourceType: "script", globals: globals.browser } },
  // These hand functions to a browser.
  { files: ["tests/e2e/report/*.js", "server/probe/src/dom/*.js"], languageOptions: { globals: globals.browser } },
);
