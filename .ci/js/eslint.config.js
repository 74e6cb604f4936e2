import js from "@eslint/js";
import globals from "globals";

// Pages show other people's text, so nothing may parse it as markup or code.
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write", "writeln", "srcdoc"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-restricted-properties": ["error", ...markup.map((property) => ({ property, message: "Build elements with h()." }))],
    },
  },
];
