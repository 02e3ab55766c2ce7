import { ChevronDown, ChevronRight, File, SearchX } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from "react";
import { treeRows, visibleRows } from "../lib/fileRows";
import { SearchField } from "./Fields";
import { Empty } from "./States";
import { VirtualList } from "./VirtualList";

interface FileTreeProps {
  label: string;
  /** Keep the array's identity while its content is the same: a large tree takes a moment to sort. */
  paths: readonly string[];
  selected: string | undefined;
  onSelect: (path: string) => void;
  /** Buttons beside the search field. */
  actions?: ReactNode;
  /** Drawn at the end of a file's row. */
  adorn?: (path: string) => ReactNode;
}

/** A tree with fewer files starts with every folder open. */
const SMALL_TREE = 24;

export function FileTree({ label, paths, selected, onSelect, actions, adorn }: FileTreeProps) {
  const [query, setQuery] = useState("");
  const [chosen, setChosen] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [folderCursor, setFolderCursor] = useState<string>();
  const list = useRef<HTMLDivElement>(null);
  const all = useMemo(() => treeRows(paths), [paths]);
  const isOpen = (folder: string) =>
    chosen.get(folder) ?? (paths.length < SMALL_TREE || selected?.startsWith(`${folder}/`) === true);
  const rows = visibleRows(all, isOpen, query);
  const cursor = rows.findIndex((row) => row.path === (folderCursor ?? selected));

  const setOpen = (folder: string, open: boolean) => setChosen(new Map(chosen).set(folder, open));
  const select = (index: number) => {
    const row = rows[index];
    setFolderCursor(row?.folder ? row.path : undefined);
    if (!row || row.folder) return;
    // A folder that was open only because it held the selection must not close under the cursor.
    setChosen(new Map([...rows.filter((it) => it.folder && isOpen(it.path)).map((it) => [it.path, true] as const)]));
    onSelect(row.path);
  };
  const toggle = (index: number) => rows[index]?.folder && setOpen(rows[index].path, !isOpen(rows[index].path));
  const onKeyDown = ({ key }: KeyboardEvent) => {
    const row = rows[cursor];
    if (!row) return;
    if (key === "ArrowRight" && row.folder) setOpen(row.path, true);
    else if (key === "ArrowLeft" && row.folder && isOpen(row.path)) setOpen(row.path, false);
    else if (key === "ArrowLeft" && row.depth > 0) setFolderCursor(row.path.slice(0, -row.name.length - 1));
  };
  const enterList = () => {
    if (cursor < 0) select(0);
    list.current?.focus();
  };

  return (
    <>
      <div className="bar">
        <SearchField label="Find a file" value={query} onChange={setQuery} onLeave={enterList} />
        {actions}
      </div>
      {rows.length === 0 ? (
        <Empty icon={SearchX} title={query ? "No file matches" : "No files"} />
      ) : (
        <VirtualList
          ref={list}
          label={label}
          count={rows.length}
          rowHeight={26}
          selected={cursor}
          onSelect={select}
          onOpen={toggle}
          onKeyDown={onKeyDown}
        >
          {(index) => {
            const row = rows[index];
            if (!row) return null;
            const Icon = row.folder ? (isOpen(row.path) ? ChevronDown : ChevronRight) : File;
            return (
              <>
                <Icon className="faint" style={{ marginLeft: query ? 0 : row.depth * 12 }} />
                <span className="clip" title={row.path}>
                  {row.name}
                  {query && <span className="faint small"> {row.path.slice(0, -row.name.length)}</span>}
                </span>
                <span className="grow" />
                {!row.folder && adorn?.(row.path)}
              </>
            );
          }}
        </VirtualList>
      )}
    </>
  );
}
