import { expect, test } from "vitest";
import { mergedText, mergeLists, mergeRegions, mergeTables, smallestChange } from "./merge";

test("edits to different lines merge by themselves", () => {
  const regions = mergeRegions("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n");
  expect(regions.every((region) => "agreed" in region)).toBe(true);
  expect(mergedText(regions)).toBe("A\nb\nC\n");
});

test("edits to one line keep both sides until one is chosen", () => {
  const regions = mergeRegions("a\nb", "a\nmine", "a\ntheirs");
  expect(mergedText(regions)).toBe("a\nmine\ntheirs");
  expect(mergedText(regions, { 1: "theirs" })).toBe("a\ntheirs");
});

test("tables merge key by key, removals included", () => {
  const base: { title: string; tags: Record<string, string> } = { title: "A", tags: { role: "qa", origin: "private" } };
  const mine = { ...base, tags: { role: "ops", origin: "private" } };
  expect(mergeTables(base, mine, { title: "B", tags: { role: "qa" } })).toEqual({
    value: { title: "B", tags: { role: "ops" } },
    clashed: false,
  });
  expect(mergeTables(base, mine, { ...base, tags: { role: "pm", origin: "private" } })).toEqual({
    value: mine,
    clashed: true,
  });
});

test("a list loses neither side's edit of one entry", () => {
  const entry = (id: string, text: string) => ({ id, text });
  const base = [entry("a", "old"), entry("b", "old"), entry("c", "old")];
  const mine = [entry("a", "mine"), entry("c", "old")];
  const theirs = [entry("a", "theirs"), entry("b", "edited"), entry("d", "new")];
  expect(mergeLists(base, mine, theirs)).toEqual([
    entry("a", "mine"),
    entry("a-2", "theirs"),
    entry("b", "edited"),
    entry("d", "new"),
  ]);
});

test.each([
  ["aXb", "aYYb", { from: 1, to: 2, insert: "YY" }],
  ["aa", "aaa", { from: 2, to: 2, insert: "a" }],
  ["abc", "", { from: 0, to: 3, insert: "" }],
])("the smallest change from %s to %s", (before, after, change) => {
  expect(smallestChange(before, after)).toEqual(change);
});
