import { expect, test } from "vitest";
import { treeRows, visibleRows } from "./fileRows";

const rows = treeRows(["z.md", "src/b.py", "a.md", "src/deep/c.py"]);
const shown = (closed: string, query = "") =>
  visibleRows(rows, (folder) => folder !== closed, query).map(({ path }) => path);

test("folders come first, at every level", () => {
  expect(shown("")).toEqual(["src", "src/deep", "src/deep/c.py", "src/b.py", "a.md", "z.md"]);
});

test("a closed folder hides what it holds, except from a search", () => {
  expect(shown("src")).toEqual(["src", "a.md", "z.md"]);
  expect(shown("src", "PY deep")).toEqual(["src/deep/c.py"]);
});
