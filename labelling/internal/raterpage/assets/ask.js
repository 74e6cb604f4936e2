/**
 * Returns the server's JSON, or throws what the rater should be told.
 * @param {string} path
 * @param {RequestInit} [request]
 * @returns {Promise<unknown>}
 */
export async function ask(path, request) {
  const response = await fetch(path, request).catch(() => {
    throw new Error("the server does not answer. Is ruleprobe label still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
