/** @file The call that gives the best row. */
import { data } from "./data.js";
import { inQuotes, limits } from "./limits.js";
import { state } from "./state.js";

/**
 * A word for a POSIX shell.
 * @param {string} word
 */
const forShell = (word) =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** @type {(flag: string, value: string) => string[]} */
const flagWith = (flag, value) => (value.startsWith("-") ? [`${flag}=${value}`] : [flag, value]);

/** @type {(given: string[], filters: string[], weighs: boolean) => string} */
function shellCall(given, filters, weighs) {
  const items = data.objectives.map(({ name }, at) => `${name}=${state.weights[at]}`);
  const list = items
    .map((it) => (/[",\r\n]/.test(it) ? `"${it.replaceAll('"', '""')}"` : it))
    .join(",");
  const last = weighs ? flagWith("--weights", list) : ["--format", "jsonl"];
  const words = [...given, ...filters.flatMap((it) => flagWith("--where", it)), ...last];
  return `skyline front ${words.map(forShell).join(" ")}`;
}

/** @type {(given: string[], filters: string[], weighs: boolean) => string} */
function pythonCall(given, filters, weighs) {
  // A string of JSON is one of Python too.
  const items = data.objectives.map(
    ({ name }, at) => `${JSON.stringify(name)}: ${state.weights[at]}`,
  );
  const where = filters.length ? [`where=${JSON.stringify(filters)}`] : [];
  return `skyline.front(${[...given, ...where, ...(weighs ? [`weights={${items.join(", ")}}`] : [])].join(", ")})`;
}

export function command() {
  const { language, arguments: given, filters, relation } = data.command;
  const added = limits().flatMap((limit, at) => {
    const { name } = data.objectives[at];
    const column = /[<>=!]|^['"]| in /i.test(name) ? inQuotes(name) : name;
    return limit?.conditions.map((condition) => column + condition) ?? [];
  });
  const call = language === "Shell" ? shellCall : pythonCall;
  if (!data.needsSecondCall || added.length === 0) return call(given, [...filters, ...added], true);
  const first = call(given, filters, false);
  return language === "Shell"
    ? `${first} | ${call(relation, added, true)}`
    : call([first, ...relation], added, true);
}
