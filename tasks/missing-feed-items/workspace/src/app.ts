import { exportAudit } from "./activity/audit.ts";
import { type FeedQuery, feed } from "./activity/feed.ts";
import { ActivityLog } from "./activity/log.ts";
import { Cards } from "./cards/cards.ts";
import { importCsv } from "./cards/import.ts";
import { type Clock, systemClock } from "./platform/clock.ts";

export function createApp(clock: Clock = systemClock) {
  const log = new ActivityLog();
  const cards = new Cards(log);
  return {
    addCard: (board: string, actor: string, title: string) => cards.add({ board, actor, at: clock.now() }, title),
    moveCard: (board: string, actor: string, id: number, column: string) =>
      cards.move({ board, actor, at: clock.now() }, id, column),
    importCards: (board: string, actor: string, csv: string) => importCsv(cards, { board, actor, at: clock.now() }, csv),
    cards: (board: string) => cards.on(board),
    feed: (board: string, query: FeedQuery = {}) => feed(log, board, query),
    exportAudit: (board: string) => exportAudit(log, board),
  };
}

export type App = ReturnType<typeof createApp>;
