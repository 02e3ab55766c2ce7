export interface Row {
  id: number;
}

export class Table<T extends Row> {
  private readonly rows: T[] = [];

  insert(fields: Omit<T, "id">): T {
    const row = { ...fields, id: this.rows.length + 1 } as T;
    this.rows.push(row);
    return row;
  }

  where(matches: (row: T) => boolean): T[] {
    return this.rows.filter(matches);
  }
}
