import { Table } from "../platform/table.ts";

/** Who acts, where and when. One request has one context. */
export interface Context {
  board: string;
  actor: string;
  at: number;
}

export interface Entry extends Context {
  id: number;
  verb: "added" | "moved";
  card: number;
  title: string;
}

export class ActivityLog {
  private readonly entries = new Table<Entry>();

  record(context: Context, verb: Entry["verb"], card: { id: number; title: string }): void {
    this.entries.insert({ ...context, verb, card: card.id, title: card.title });
  }

  of(board: string): Entry[] {
    return this.entries.where((entry) => entry.board === board);
  }
}
