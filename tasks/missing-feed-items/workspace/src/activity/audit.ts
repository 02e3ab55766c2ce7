import { pageOf } from "../platform/paging.ts";
import type { ActivityLog } from "./log.ts";

const BATCH_SIZE = 40;

/** Every entry of a board as a line of JSON, for customers' compliance teams. */
export function exportAudit(log: ActivityLog, board: string): string[] {
  const lines: string[] = [];
  let cursor: string | undefined;
  do {
    const page = pageOf(log.of(board), BATCH_SIZE, cursor);
    lines.push(...page.items.map((entry) => JSON.stringify(entry)));
    cursor = page.next;
  } while (cursor);
  return lines;
}
