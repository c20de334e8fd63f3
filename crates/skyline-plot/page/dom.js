/** @file Makes and finds elements. Text only ever enters the page as text nodes. */

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const controlById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Such as `2 rows`.
 * @type {(count: number, noun: string) => string}
 */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Text without its middle, if it is too long. Names such as `validation_loss_p50` differ at their ends.
 * @type {(text: string, length: number) => string}
 */
export function shortened(text, length) {
  const [letters, half] = [[...text], Math.max(Math.floor((length - 1) / 2), 1)];
  if (letters.length <= length) return text;
  return `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
}

/**
 * A colour of the present theme, or a list of them.
 * @param {string} name
 */
export const themed = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
