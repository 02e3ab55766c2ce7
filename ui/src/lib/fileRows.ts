import { hasWords } from "./words";

export interface FileRow {
  path: string;
  name: string;
  depth: number;
  folder: boolean;
}

/** Folders first, then by name, at every level. A workspace is large, so it goes last and buries nothing. */
function inTreeOrder(a: string[], b: string[]): number {
  const level = a.findIndex((part, at) => part !== b[at]);
  if (level < 0) return a.length - b.length;
  if (level === 0 && [a[0], b[0]].includes("workspace")) return a[0] === "workspace" ? 1 : -1;
  const [aIsFile, bIsFile] = [level === a.length - 1, level === b.length - 1];
  return aIsFile === bIsFile ? ((a[level] ?? "") < (b[level] ?? "") ? -1 : 1) : aIsFile ? 1 : -1;
}

/** Every file and folder of a tree, in the order in which they are shown. */
export function treeRows(paths: readonly string[]): FileRow[] {
  const rows = new Map<string, FileRow>();
  for (const parts of paths.map((path) => path.split("/")).sort(inTreeOrder)) {
    for (const [depth, name] of parts.entries()) {
      const path = parts.slice(0, depth + 1).join("/");
      if (!rows.has(path)) rows.set(path, { path, name, depth, folder: depth < parts.length - 1 });
    }
  }
  return [...rows.values()];
}

/** The rows outside closed folders or, with a query, the matching files in a flat list. */
export function visibleRows(rows: readonly FileRow[], isOpen: (folder: string) => boolean, query: string): FileRow[] {
  if (query.trim()) return rows.filter((row) => !row.folder && hasWords(row.path, query));
  let closedDepth = Infinity;
  return rows.filter((row) => {
    if (row.depth > closedDepth) return false;
    closedDepth = row.folder && !isOpen(row.path) ? row.depth : Infinity;
    return true;
  });
}
