import type { TaskRow, Verdict } from "../api/generated";
import { hasWords } from "../lib/words";

export type Shelf = "all" | "archived" | Verdict;

type Row = Pick<TaskRow, "id" | "title" | "tags" | "verdict" | "archived">;

export function isOn(shelf: Shelf, row: Row): boolean {
  return shelf === "archived" ? row.archived : !row.archived && (shelf === "all" || row.verdict === shelf);
}

/** Matches words of the title, the id, the verdict and the tags. `role:ops` names a tag and its value. */
export function fits(row: Row, query: string): boolean {
  const tags = Object.entries(row.tags).map(([name, value]) => (query.includes(":") ? `${name}:${value}` : value));
  return hasWords([row.title, row.id, row.verdict, ...tags].join(" "), query);
}
