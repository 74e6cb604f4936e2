// Sends each key to the server, and draws the card that comes back. The page itself decides nothing.
import { byId, h, spelt, themeButton } from "../../../../internal/webpage/assets/dom.js";
import { ask } from "./ask.js";
import { exchangeView, keyButton, questionView } from "./card.js";
import { listDialog } from "./list.js";

/**
 * @typedef {object} PageView The JSON of raterpage.view.
 * @property {string} rater
 * @property {string} queue
 * @property {string} progress
 * @property {import("./card.js").Card | null} card
 * @property {boolean} can_undo
 * @property {string} [notice]
 */
/** @typedef {{queue?: string, choice?: string, undo?: boolean, go_to?: string}} Turn */

const queues = [["steps", "Steps"], ["answers", "Probe answers"], ["ties", "Adjudication"]];
const page = byId("page");
const tabs = queues.map(([queue, name], i) => keyButton(String(i + 1), name, () => send({ queue })));
const undo = keyButton("u", "Undo", () => send({ undo: true }));
const list = listDialog((id) => send({ go_to: id }), fail);
const openList = keyButton("g", "Go to…", () => list.open(shown.queue));
const note = h("input", { id: "note", type: "text", maxlength: 2000, autocomplete: "off", placeholder: "Saved with your next decision" });
const noteLabel = h("label", { class: "note" }, h("span", {}, h("kbd", {}, "e"), "Note"), note);
const exchange = h("section", { id: "exchange", tabindex: 0, "aria-label": "The conversation" });
const question = h("div", { id: "question", "aria-live": "polite" });
const progress = h("span", { id: "progress", class: "aside" });
const notice = h("p", { id: "notice", role: "status" });

/** @type {PageView} */
let shown = { rater: "", queue: queues.find(([queue]) => location.hash === `#${queue}`)?.[0] ?? "steps", progress: "", card: null, can_undo: false };
let busy = false;

/** @type {(card: PageView["card"]) => string} */
const sceneOf = (card) => JSON.stringify([card?.title, card?.context.length, card?.context.at(-1), card?.shown]);

/** @param {PageView} view */
function draw(view) {
  const { card } = view;
  // Marking another rule at the same step keeps what the rater has unfolded, and their place.
  const sameScene = card && sceneOf(card) === sceneOf(shown.card);
  shown = view;
  history.replaceState(null, "", `#${view.queue}`);
  tabs.forEach((tab, i) => tab.setAttribute("aria-pressed", String(queues[i][0] === view.queue)));
  progress.textContent = card ? `${view.rater}: ${view.progress}` : view.rater;
  undo.disabled = !view.can_undo;
  noteLabel.hidden = !card;
  note.value = card?.note ?? "";
  page.dataset.empty = String(!card);
  question.replaceChildren(...(card ? questionView(card, (choice) => send({ choice: choice.value })) : [h("h2", {}, "Nothing is waiting here"), h("p", {}, view.progress)]));
  question.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  if (!sameScene) {
    exchange.replaceChildren(...(card ? exchangeView(card) : []));
    // A long action is read from its start, and anything else back from its end.
    const action = document.getElementById("shown");
    exchange.scrollTop = action ? action.offsetTop - 80 : exchange.scrollHeight;
  }
  exchange.focus({ preventScroll: true });
}

/** @param {unknown} error */
function fail(error) {
  notice.textContent = spelt(`That did not go through: ${error instanceof Error ? error.message : error}`);
  notice.className = "failure";
}

/**
 * A key pressed while a turn is under way is dropped, since it would answer a card that no one has read.
 * @param {Turn} turn
 */
async function send(turn) {
  if (busy) return;
  busy = true;
  page.setAttribute("aria-busy", "true");
  try {
    const body = JSON.stringify({ queue: shown.queue, card: shown.card?.id, note: note.value, ...turn });
    const view = /** @type {PageView} */ (await ask("turn", { method: "POST", headers: { "Content-Type": "application/json" }, body }));
    notice.textContent = view.notice ?? "";
    notice.className = "aside";
    draw(view);
  } catch (error) {
    fail(error);
  } finally {
    busy = false;
    page.setAttribute("aria-busy", "false");
  }
}

/** @param {KeyboardEvent} event */
function pressed(event) {
  if (list.element.open) return;
  if (event.target === note) {
    if (!event.isComposing && (event.key === "Enter" || event.key === "Escape")) exchange.focus({ preventScroll: true });
    return;
  }
  const onControl = event.key === "Enter" && event.target instanceof Element && event.target.closest("button, summary");
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || onControl) return;
  const key = event.key.toLowerCase();
  const target = key === "e" ? note : [...page.querySelectorAll("button")].find((control) => control.getAttribute("aria-keyshortcuts")?.toLowerCase() === key);
  if (!target) return;
  event.preventDefault();
  if (target === note) note.focus();
  else target.click();
}

page.append(
  h("header", { class: "bar" }, h("h1", {}, "ruleprobe label"), h("nav", { "aria-label": "Queues" }, tabs), progress, openList, undo, themeButton()),
  h("main", {}, exchange, h("section", { class: "panel", "aria-label": "The question" }, question, noteLabel, notice)), list.element);
document.addEventListener("keydown", pressed);
void send({});
