// Draws a violation's transcript when it is first opened.

import { byId, embedded, themeButton } from "../../../internal/webpage/assets/dom.js";
import { traceView } from "../../../internal/webpage/assets/trace.js";

/**
 * @typedef {object} Transcripts
 * @property {import("../../../internal/webpage/assets/trace.js").Message[]} messages
 * @property {{messages: number[], action: number}[]} excerpts
 */

const transcripts = /** @type {Transcripts} */ (embedded("transcripts"));

for (const violation of document.querySelectorAll("details")) {
  violation.addEventListener("toggle", () => {
    const { messages, action } = transcripts.excerpts[Number(violation.dataset.excerpt)];
    violation.append(traceView(messages.map((place) => transcripts.messages[place]), (i) => (i === action ? [{ label: "broke the rule", kind: "condition" }] : []),
      { openAtEnd: messages.length - action + 2, isWhole: (i) => i === action }));
    violation.querySelector(".message[data-edit]")?.scrollIntoView({ block: "center" });
  }, { once: true });
}
byId("top").append(themeButton());
