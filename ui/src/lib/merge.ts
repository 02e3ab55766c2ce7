import { diff3Merge } from "node-diff3";
import { unused } from "./words";

/** Text that both sides agree on, or one place where each wrote something else. */
export type Region = { agreed: string } | { mine: string; theirs: string };

export type Side = "mine" | "theirs" | "both";

const lines = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export function mergeRegions(base: string, mine: string, theirs: string): Region[] {
  return diff3Merge(lines(mine), lines(base), lines(theirs)).map(({ ok, conflict }) =>
    conflict ? { mine: conflict.a.join(""), theirs: conflict.b.join("") } : { agreed: ok?.join("") ?? "" },
  );
}

/** The merged text. A region with no side chosen keeps both, so that nothing is lost by default. */
export function mergedText(regions: readonly Region[], sides: Readonly<Record<number, Side>> = {}): string {
  const resolved = regions.map((region, index) => {
    if ("agreed" in region) return region.agreed;
    const side = sides[index] ?? "both";
    if (side !== "both") return region[side];
    return region.mine + (/[^\n]$/.test(region.mine) && region.theirs ? "\n" : "") + region.theirs;
  });
  return resolved.join("");
}

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function same(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((it, at) => same(it, b[at]));
  if (isTable(a) && isTable(b)) return Object.keys({ ...a, ...b }).every((key) => same(a[key], b[key]));
  return (a ?? null) === (b ?? null);
}

/** Merges two edits of one table, key by key. Where both set the same key, mine stands and `clashed` says so. */
export function mergeTables<T>(base: T, mine: T, theirs: T): { value: T; clashed: boolean } {
  if (same(mine, base) || same(mine, theirs)) return { value: theirs, clashed: false };
  if (same(theirs, base)) return { value: mine, clashed: false };
  if (!isTable(base) || !isTable(mine) || !isTable(theirs)) return { value: mine, clashed: true };
  const merged = Object.keys({ ...theirs, ...mine }).map((key) => ({
    key,
    ...mergeTables(base[key], mine[key], theirs[key]),
  }));
  const entries = merged.flatMap(({ key, value }) => (value === undefined ? [] : [[key, value]]));
  return { value: Object.fromEntries(entries) as T, clashed: merged.some((it) => it.clashed) };
}

/** Merges two edits of a list by id. An entry that both changed in one place is kept twice, and an edit outlives a removal. */
export function mergeLists<T extends { id: string }>(base: T[], mine: T[], theirs: T[]): T[] {
  const ids = [...new Set([...mine, ...theirs].map(({ id }) => id))];
  return ids.flatMap((id) => {
    const [before, ours, other] = [base, mine, theirs].map((list) => list.find((it) => it.id === id));
    const { value, clashed } = mergeTables(before, ours, other);
    if (!clashed) return value ? [value] : [];
    return [ours, other && { ...other, id: ours ? unused(id, ids) : id }].filter((it) => it !== undefined);
  });
}

/** The one replacement that turns `before` into `after`, so that a cursor outside it stays where it is. */
export function smallestChange(before: string, after: string) {
  const shortest = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shortest && before[start] === after[start]) start++;
  while (end < shortest - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
}
