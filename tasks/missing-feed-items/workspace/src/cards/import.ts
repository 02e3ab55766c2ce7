import type { Context } from "../activity/log.ts";
import { BadRequest } from "../platform/errors.ts";
import type { Card, Cards } from "./cards.ts";
import { parseCsv } from "./csv.ts";

/** All of the rows, or none. */
export function importCsv(cards: Cards, context: Context, csv: string): Card[] {
  const rows = parseCsv(csv);
  const untitled = rows.findIndex((row) => !row.title?.trim());
  if (untitled >= 0) throw new BadRequest(`row ${untitled + 2} has no title`);
  return rows.map((row) => cards.add(context, row.title, row.column || undefined));
}
