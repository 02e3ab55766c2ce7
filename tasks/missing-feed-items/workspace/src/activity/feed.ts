import { type Page, pageOf } from "../platform/paging.ts";
import { withoutFidgets } from "./collapse.ts";
import type { ActivityLog } from "./log.ts";

const PAGE_SIZE = 25;

export interface FeedQuery {
  cursor?: string;
  actor?: string;
}

export interface FeedItem {
  at: number;
  text: string;
}

export function feed(log: ActivityLog, board: string, query: FeedQuery): Page<FeedItem> {
  const entries = withoutFidgets(log.of(board)).filter((entry) => !query.actor || entry.actor === query.actor);
  const { items, next } = pageOf(entries, PAGE_SIZE, query.cursor);
  return { items: items.map(({ at, actor, verb, title }) => ({ at, text: `${actor} ${verb} ${title}` })), next };
}
