import js from "@eslint/js";
import globals from "globals";

const TEXT_STAYS_TEXT = "Story text must stay text: make elements with `make`.";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: TEXT_STAYS_TEXT,
        })),
      ],
    },
  },
  { files: ["tests/*.js"], languageOptions: { globals: globals.node } },
];
