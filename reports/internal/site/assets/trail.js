// Where the reader has been, so that Back and a reload return them there.

/** @typedef {{top: number, focus: [string, number] | null}} Spot The focus is a selector, and which of its matches. */
/** @typedef {{list: string, spots: Record<string, Spot>}} Trail */

const trailKey = `ruleprobe ${location.pathname}`;

/**
 * @param {Trail} [latest] Is stored first.
 * @returns {Trail | null}
 */
function storedTrail(latest) {
  try {
    if (latest) sessionStorage.setItem(trailKey, JSON.stringify(latest));
    return JSON.parse(sessionStorage.getItem(trailKey) ?? "null");
  } catch {
    // A sandboxed frame, such as a CI server's, may keep nothing.
    return null;
  }
}

/** @type {Trail} */
export const trail = storedTrail() ?? { list: "#trials", spots: {} };

/** @param {string} hash The view that is being left. */
export function leaveSpot(hash) {
  const focused = document.activeElement ?? document.body;
  const name = ["id", "href"].find((attribute) => focused.hasAttribute(attribute));
  const selector = name && `[${name}="${CSS.escape(focused.getAttribute(name) ?? "")}"]`;
  trail.spots[hash] = { top: scrollY, focus: selector ? [selector, shownMatches(selector).indexOf(focused)] : null };
  storedTrail(trail);
}

/** @type {(selector: string) => Element[]} */
const shownMatches = (selector) => [...document.querySelectorAll(selector)].filter((element) => !element.closest("[hidden]"));

export function returnToSpot() {
  const spot = trail.spots[location.hash];
  if (!spot) return;
  const focused = spot.focus && shownMatches(spot.focus[0])[spot.focus[1]];
  if (focused instanceof HTMLElement || focused instanceof SVGElement) focused.focus({ preventScroll: true });
  scrollTo(0, spot.top);
}
