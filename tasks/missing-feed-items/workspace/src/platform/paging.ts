import type { Row } from "./table.ts";
import { seal, unseal } from "./tokens.ts";

export interface Page<T> {
  items: T[];
  next?: string;
}

interface Dated extends Row {
  at: number;
}

/** Newest first. Rows that arrive between two requests never shift a later page. */
export function pageOf<T extends Dated>(rows: T[], size: number, cursor?: string): Page<T> {
  let remaining = rows.toSorted((a, b) => b.at - a.at || b.id - a.id);
  if (cursor) {
    const [at] = unseal(cursor);
    remaining = remaining.filter((row) => row.at < at);
  }
  const items = remaining.slice(0, size);
  const last = items[items.length - 1];
  return { items, next: remaining.length > size ? seal([last.at]) : undefined };
}
