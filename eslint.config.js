import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/testdata/**", "examples/site/**"] },
  js.configs.recommended,
  { files: ["bench/**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    // These are joined into one script, and the type checker finds a name that none of them defines.
    files: ["render/script/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-undef": "off" },
  },
  {
    files: ["internal/atlas/page/web/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Crawled text must stay text: build elements with dom.js.",
        })),
      ],
    },
  },
];
