// The page's address, which holds the view and all that it shows: #photos?where=person%3DAnn

// here returns a copy of the address, for the caller to change.
export function here() {
  const [view, ...rest] = location.hash.slice(1).split("?");
  return { view, params: new URLSearchParams(rest.join("?")) };
}

/** @type {(view: string, params?: URLSearchParams | Record<string, string>) => string} */
export function addressOf(view, params) {
  const query = String(new URLSearchParams(params));
  return query ? `#${view}?${query}` : `#${view}`;
}

/**
 * amend sets some parts of the address, and removes those that are empty.
 * @param {Record<string, string | string[]>} parts
 * @param {{replace?: boolean}} options With replace, the browser's Back passes over the present address.
 */
export function amend(parts, { replace } = {}) {
  const { view, params } = here();
  for (const [name, values] of Object.entries(parts)) {
    params.delete(name);
    for (const value of [values].flat().filter(Boolean)) params.append(name, value);
  }
  go(addressOf(view, params), { replace });
}

/**
 * go tells the page at once, so that a key which follows finds the new view.
 * @param {string} address
 * @param {{replace?: boolean}} options
 */
export function go(address, { replace } = {}) {
  if (address === location.hash) return;
  if (replace) history.replaceState(history.state, "", address);
  else history.pushState({ cameFrom: location.hash }, "", address);
  dispatchEvent(new Event("hashchange"));
}

/**
 * queryOf returns the view of the photos that an address asks for.
 * @param {URLSearchParams} params
 * @returns {import("./types.js").Query}
 */
export function queryOf(params) {
  /** @type {(name: string) => string | undefined} */
  const part = (name) => params.get(name) || undefined;
  return {
    where: params.getAll("where"),
    search: part("search"),
    named: part("named"),
    sort: part("sort"),
    like: part("like"),
  };
}

/**
 * conditionOf keeps a value that starts with = from reading as a part of the operator.
 * @param {string} start It is a column and an operator.
 * @param {string} value
 */
export const conditionOf = (start, value) => start + (value.startsWith("=") ? ` ${value}` : value);
