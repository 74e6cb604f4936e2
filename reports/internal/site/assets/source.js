// Finds trials and transcripts: in the file itself, or at the server that the page came from.

import { embedded } from "../../../../internal/webpage/assets/dom.js";
import { distinct, page } from "./page.js";
import { keyOf, readTranscripts, says } from "./transcripts.js";
/** @import { Transcript, Transcripts } from "./transcripts.js" */

/** @typedef {{values: Record<string, string>, has_transcript: boolean, chunk?: number}} Trial */
/** @typedef {{total: number, trials: Trial[]}} Listing */
/** @typedef {{columns: Record<string, {values: string[], codes?: number[]}>, chunks: number[]}} Rows */

// These two are the same as in serve.go and search.go.
export const pageSize = 50;
const searched = ["task", "opportunity", "model", "condition", "overlay", "protocol", "probe_status", "action_status"];

/** @type {Map<string, Promise<unknown>>} */
const unpacked = new Map();

/**
 * @template T
 * @param {string} id
 * @param {(text: string) => T} read
 * @returns {Promise<T>}
 */
function unpack(id, read) {
  if (!unpacked.has(id)) {
    const text = atob(/** @type {string} */ (embedded(id)));
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    unpacked.set(id, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text().then(read));
  }
  return /** @type {Promise<T>} */ (unpacked.get(id));
}

/**
 * @param {string} path
 * @param {URLSearchParams} query
 * @returns {Promise<string>}
 */
async function ask(path, query) {
  const response = await fetch(`${path}?${query}`).catch(() => {
    throw new Error("the server has stopped; start “ruleprobe view” again");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

/**
 * @param {Rows} rows
 * @param {string} name
 * @returns {{values: string[], codes?: number[]}}
 */
function columnOf(rows, name) {
  return Object.hasOwn(rows.columns, name) ? rows.columns[name] : { values: [""] };
}

/**
 * @param {Rows} rows
 * @param {string} name
 * @param {number} row
 * @returns {string}
 */
function valueAt(rows, name, row) {
  const { values, codes } = columnOf(rows, name);
  return values[codes?.[row] ?? 0];
}

/**
 * Tests each distinct value once.
 * @param {Rows} rows
 * @param {string} name
 * @param {(value: string) => boolean} test
 * @returns {(row: number) => boolean}
 */
function holding(rows, name, test) {
  const { values, codes } = columnOf(rows, name);
  const passes = values.map(test);
  return (row) => passes[codes?.[row] ?? 0];
}

/**
 * @param {number} run
 * @param {Rows} rows
 * @param {URLSearchParams} query
 * @returns {Promise<number[]>}
 */
async function chosenRows(run, rows, query) {
  const names = distinct([...query.keys()]).filter((name) => !["run", "q", "page"].includes(name));
  const tests = names.map((name) => holding(rows, name, (value) => query.getAll(name).includes(value)));
  const chosen = [...rows.chunks.keys()].filter((row) => tests.every((test) => test(row)));
  const phrase = query.get("q")?.toLowerCase();
  if (!phrase) return chosen;
  const named = searched.map((name) => holding(rows, name, (value) => value.toLowerCase().includes(phrase)));
  named.push((row) => `${valueAt(rows, "rule", row)} ${valueAt(rows, "trace", row)}, step ${valueAt(rows, "step", row)}`.toLowerCase().includes(phrase));
  /** @type {Transcripts[]} */
  const chunks = [];
  for (const chunk of new Set(chosen.map((row) => rows.chunks[row]))) {
    if (chunk >= 0) chunks[chunk] = await unpack(`chunk-${run}-${chunk}`, readTranscripts);
  }
  return chosen.filter((row) => named.some((test) => test(row)) ||
    chunks[rows.chunks[row]]?.get(keyOf((name) => valueAt(rows, name, row)))?.some((transcript) => says(transcript, phrase)));
}

/**
 * Returns one page of the trials that a link's query chooses. In a file, those with a transcript come first.
 * @param {URLSearchParams} query
 * @returns {Promise<Listing>}
 */
export async function listTrials(query) {
  if (page.served) return JSON.parse(await ask("trials", query));
  const skip = (pageNumber(query) - 1) * pageSize;
  /** @type {Listing} */
  const listing = { total: 0, trials: [] };
  for (const [run, name] of page.runs.entries()) {
    if (query.has("run") && !query.getAll("run").includes(name)) continue;
    /** @type {Rows} */
    const rows = await unpack(`rows-${run}`, JSON.parse);
    const chosen = await chosenRows(run, rows, query);
    const ordered = chosen.filter((row) => rows.chunks[row] >= 0).concat(chosen.filter((row) => rows.chunks[row] < 0));
    const start = Math.max(skip - listing.total, 0);
    for (const row of ordered.slice(start, start + pageSize - listing.trials.length)) {
      const values = Object.fromEntries(Object.keys(rows.columns).map((column) => [column, valueAt(rows, column, row)]));
      listing.trials.push({ values: { ...values, run: name }, has_transcript: rows.chunks[row] >= 0, chunk: rows.chunks[row] });
    }
    listing.total += ordered.length;
  }
  return listing;
}

/**
 * @param {URLSearchParams} query
 * @returns {Promise<Trial[]>}
 */
export async function everyTrial(query) {
  const { total, trials } = await listTrials(query);
  for (let next = 2; (next - 1) * pageSize < total; next++) {
    trials.push(...(await listTrials(new URLSearchParams([...query, ["page", String(next)]]))).trials);
  }
  return trials;
}

/**
 * @param {URLSearchParams} query
 * @returns {number}
 */
export function pageNumber(query) {
  return Math.max(1, parseInt(query.get("page") ?? "", 10) || 1);
}

/**
 * Returns only a transcript whose verdicts are those of the outcome row.
 * @param {Trial} trial
 * @returns {Promise<Transcript | undefined>}
 */
export async function transcriptOf({ values, has_transcript, chunk }) {
  if (!has_transcript) return undefined;
  const transcripts = page.served
    ? readTranscripts(await ask("transcripts", new URLSearchParams({ run: values.run, trace: values.trace })))
    : await unpack(`chunk-${page.runs.indexOf(values.run)}-${chunk}`, readTranscripts);
  /** @type {(value?: boolean) => string} */
  const cell = (value) => (value === undefined ? "" : String(Number(value)));
  return transcripts.get(keyOf((name) => values[name]))?.find(({ exchange: { probe, action } }) =>
    cell(probe.value) === values.probe_correct && cell(action.value) === values.violated && probe.status === values.probe_status && action.status === values.action_status);
}
