import type { PrivateSpan } from "../api/generated";

/** The text with each private name swapped for its pseudonym. A secret has none, and is left out. */
export function withPseudonyms(text: string, spans: readonly PrivateSpan[]): string {
  return spans
    .toSorted((a, b) => b.from - a.from)
    .reduce((done, { from, to, replacement }) => done.slice(0, from) + (replacement ?? "") + done.slice(to), text);
}
