/** A shortcut is written `mod+shift+k`, where `mod` is Cmd on a Mac and Ctrl elsewhere. */

export type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

const onMac = typeof navigator !== "undefined" && navigator.platform?.startsWith("Mac");

const NAMES: Record<string, string> = {
  mod: onMac ? "⌘" : "Ctrl",
  alt: onMac ? "⌥" : "Alt",
  shift: "⇧",
  enter: "↵",
  escape: "Esc",
  arrowleft: "←",
  arrowright: "→",
  arrowup: "↑",
  arrowdown: "↓",
};

export function keyNames(shortcut: string): string[] {
  return shortcut.split("+").map((key) => NAMES[key] ?? key.toUpperCase());
}

export function matches(shortcut: string, press: KeyPress): boolean {
  const keys = shortcut.split("+");
  const key = keys.at(-1) ?? "";
  // Layouts differ in which signs and digits need Shift, and Alt changes the character on a Mac.
  const shiftMatters = /^[a-z]/.test(key);
  const samePlace = press.altKey && [`Key${key.toUpperCase()}`, `Digit${key}`].includes(press.code);
  return (
    (press.key.toLowerCase() === key || samePlace) &&
    keys.includes("mod") === (press.ctrlKey || press.metaKey) &&
    keys.includes("alt") === press.altKey &&
    (!shiftMatters || keys.includes("shift") === press.shiftKey)
  );
}

/** Whether a text field has its own use for these keys. */
export function belongsToText(shortcut: string): boolean {
  return !/^(mod|alt)\+/.test(shortcut) || ["mod+z", "mod+shift+z", "alt+arrowleft"].includes(shortcut);
}
