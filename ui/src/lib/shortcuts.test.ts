import { expect, test } from "vitest";
import { belongsToText, type KeyPress, matches } from "./shortcuts";

const press = (key: string, more: Partial<KeyPress> = {}) => ({
  key,
  code: "",
  ctrlKey: false,
  metaKey: false,
  altKey: false,
  shiftKey: false,
  ...more,
});

test("a letter needs exactly its modifiers", () => {
  expect(matches("mod+l", press("l", { metaKey: true }))).toBe(true);
  expect(matches("mod+l", press("L", { ctrlKey: true, shiftKey: true }))).toBe(false);
  expect(matches("r", press("r", { ctrlKey: true }))).toBe(false);
});

test("other keyboard layouts reach the same shortcuts", () => {
  expect(matches("/", press("/", { shiftKey: true }))).toBe(true);
  expect(matches("alt+r", press("®", { altKey: true, code: "KeyR" }))).toBe(true);
});

test("a text field keeps plain keys and its own undo", () => {
  expect(["r", "mod+z", "mod+k"].map(belongsToText)).toEqual([true, true, false]);
});
