const FIELD = /(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g;

/** Rows as objects, keyed by the lower-case headings. Fields may be quoted, but not over a line break. */
export function parseCsv(text: string): Record<string, string>[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  const [headings = [], ...rows] = lines.map((line) =>
    [...line.matchAll(FIELD)].map(([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare),
  );
  return rows.map((row) => Object.fromEntries(headings.map((name, index) => [name.toLowerCase(), row[index] ?? ""])));
}
