// What instrumented JavaScript calls. UTF_SABOTAGE is the site that is on, and UTF_REACHED a file for those that run.
// It hangs on `process`, which Jest and Vitest hand on to their sandboxes.
const { openSync, writeSync } = require("node:fs");
const { types } = require("node:util");

const DEPTH = 9;
/** An instance may lead on to a whole application, so it is followed less far than plain data. */
const INSTANCE_DEPTH = 3;
const active = Number(process.env.UTF_SABOTAGE);
const log = process.env.UTF_REACHED ? openSync(process.env.UTF_REACHED, "a") : undefined;
/** @type {Set<number>} */
const seen = new Set();

/** @param {number} site */
function at(site) {
  if (log !== undefined && !seen.has(site)) {
    seen.add(site);
    writeSync(log, `${site}\n`);
  }
  return site === active;
}

/** @param {number} site */
const matters = (site) => site === active || (log !== undefined && !seen.has(site));

/** A copy of the same type with other content, or the value itself. @type {(value: any, depth: number, met?: Map<any, any>) => any} */
function wrong(value, depth, met = new Map()) {
  if (value === null || value === undefined) return 1;
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return Number.isFinite(value) ? value + Math.abs(value) + 1 : 0;
  if (typeof value === "bigint") return value + BigInt(1);
  if (typeof value === "string") return `~${[...value].reverse().join("")}~`;
  if (typeof value !== "object" || depth <= 0 || types.isProxy(value)) return value;
  // A value may hold itself.
  if (!met.has(value)) met.set(value, value).set(value, withWrongParts(value, depth, met));
  return met.get(value);
}

/** @type {(value: any, depth: number, met: Map<any, any>) => any} */
function withWrongParts(value, depth, met) {
  const maker = value.constructor;
  const isPlain = Array.isArray(value) || !maker || maker.name === "Object";
  const inner = (/** @type {unknown} */ part) => wrong(part, depth - (isPlain ? 1 : INSTANCE_DEPTH), met);
  // No other sabotage changes the length of an array that is held by name.
  const member = (/** @type {unknown} */ part) => {
    const other = inner(part);
    return other !== part && Array.isArray(other) ? other.concat(other.slice(-1)) : other;
  };
  if (types.isDate(value)) return new maker(value.getTime() + 4e10);
  if (types.isSet(value)) return new maker(value.size ? [...value].map(inner) : [1]);
  if (types.isMap(value)) return new maker(value.size ? [...value].map(([key, part]) => [key, inner(part)]) : [["~", 1]]);
  if (Array.isArray(value)) return value.length ? value.map(inner) : value.concat(1);
  const fields = Object.getOwnPropertyDescriptors(value);
  const plain = Object.values(fields).filter((field) => field.enumerable && "value" in field);
  const changed = plain.filter((field) => !Object.is(field.value, (field.value = member(field.value))));
  return changed.length ? Object.create(Object.getPrototypeOf(value), fields) : value;
}

/** @type {(value: unknown) => unknown} */
function empty(value) {
  if (Array.isArray(value)) return value.length ? value.slice(0, 0) : value;
  return typeof value === "number" ? 0 : typeof value === "string" ? "" : value;
}

/** A site counts as run only where it makes a difference. @type {(site: number, value: any, change: typeof wrong) => any} */
function changed(site, value, change) {
  if (!matters(site)) return value;
  if (types.isPromise(value)) {
    if (site === active) return value.then((result) => changed(site, result, change));
    value.then((result) => changed(site, result, change)).catch(() => undefined);
    return value;
  }
  const other = change(value, DEPTH);
  return !Object.is(other, value) && at(site) ? other : value;
}

/** @type {Record<string, (site: number, value: unknown) => unknown>} */
const utfValues = {
  stored: (site, value) => changed(site, value, wrong),
  returned: (site, value) => changed(site + 1, changed(site, value, wrong), empty),
};

Object.assign(process, { utfAt: at, utfValues });
