import type { Entry } from "./log.ts";

const FIDGET_MILLISECONDS = 60_000;

/** Dragging a card about is one event to a reader, so only the last of a quick run of moves is shown. */
export function withoutFidgets(entries: Entry[]): Entry[] {
  const isRedone = (entry: Entry) =>
    entries.some(
      (later) =>
        later.id > entry.id &&
        later.verb === "moved" &&
        later.card === entry.card &&
        later.actor === entry.actor &&
        later.at - entry.at < FIDGET_MILLISECONDS,
    );
  return entries.filter((entry) => entry.verb !== "moved" || !isRedone(entry));
}
