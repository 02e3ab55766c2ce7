import type { ActivityLog, Context } from "../activity/log.ts";
import { BadRequest, NotFound } from "../platform/errors.ts";
import { Table } from "../platform/table.ts";

export interface Card {
  id: number;
  board: string;
  title: string;
  column: string;
}

export class Cards {
  private readonly cards = new Table<Card>();

  constructor(private readonly log: ActivityLog) {}

  add(context: Context, title: string, column = "To do"): Card {
    if (!title.trim()) throw new BadRequest("a card needs a title");
    const card = this.cards.insert({ board: context.board, title: title.trim(), column });
    this.log.record(context, "added", card);
    return card;
  }

  move(context: Context, id: number, column: string): void {
    const card = this.on(context.board).find((candidate) => candidate.id === id);
    if (!card) throw new NotFound(`there is no card ${id}`);
    card.column = column;
    this.log.record(context, "moved", card);
  }

  on(board: string): Card[] {
    return this.cards.where((card) => card.board === board);
  }
}
