// Lists a queue's traces and the rater's earlier decisions, to go to one.
import { button, h } from "../../../../internal/webpage/assets/dom.js";
import { ask } from "./ask.js";

/** @typedef {{id: string, title: string, state: string, note?: string}} Entry */
/** @typedef {{traces: Entry[], decisions: Entry[], more: number}} Entries The JSON of raterpage.listing. */

/**
 * @param {(id: string) => void} goTo
 * @param {(error: unknown) => void} failed
 * @returns {{element: HTMLDialogElement, open: (queue: string) => void}}
 */
export function listDialog(goTo, failed) {
  const search = h("input", { id: "find", type: "text", autocomplete: "off", placeholder: "A trace, a rule, an answer or a note", "aria-label": "Search" });
  const found = h("div", { id: "entries" });
  const element = h("dialog", { "aria-label": "Go to a trace or an earlier decision" });
  element.append(h("header", {}, search, button("Close", () => element.close())), found);
  let [queue, searches] = ["", 0];

  /** @type {(entry: Entry) => HTMLElement} */
  const entryView = (entry) => {
    const view = button("", () => [element.close(), goTo(entry.id)], { class: "entry" });
    view.append(h("span", {}, entry.title), h("span", { class: "tag" }, entry.state), h("span", { class: "aside" }, entry.note));
    return view;
  };
  /** @type {(title: string, entries: Entry[]) => HTMLElement[]} */
  const part = (title, entries) => (entries.length ? [h("h2", {}, title), ...entries.map(entryView)] : []);
  const refresh = async () => {
    const mine = ++searches;
    found.setAttribute("aria-busy", "true");
    try {
      const { traces, decisions, more } = /** @type {Entries} */ (await ask(`list?${new URLSearchParams({ queue, q: search.value.trim() })}`));
      if (mine !== searches) return;
      const rest = more ? `A search reaches ${more.toLocaleString("en")} more.` : traces.length + decisions.length ? "" : "There is no such trace or decision in this queue.";
      found.replaceChildren(...part("Traces to label", traces), ...part("Your decisions", decisions), h("p", { class: "aside" }, rest));
      found.setAttribute("aria-busy", "false");
    } catch (error) {
      element.close();
      failed(error);
    }
  };
  search.addEventListener("input", refresh);
  return {
    element,
    open(name) {
      [queue, search.value] = [name, ""];
      found.replaceChildren();
      element.showModal();
      void refresh();
    },
  };
}
