import { useVirtualizer } from "@tanstack/react-virtual";
import { FileDiff, Pencil } from "lucide-react";
import { useEffect, useMemo, useRef } from "react";
import type { DiffFile, DiffLine } from "../api/generated";
import { Badge } from "./Badges";
import { IconButton } from "./Button";
import { Empty } from "./States";
import { Marked } from "./Text";

interface DiffViewProps {
  label: string;
  files: readonly DiffFile[];
  /** Text to mark. The first line that holds it is scrolled to. */
  query?: string;
  onEdit?: (file: DiffFile) => void;
}

type Row = { file: DiffFile } | { hunk: string } | DiffLine;

/** Longer lines, such as minified code, are cut for display. */
const LONGEST_LINE = 2000;

const rowsOf = (file: DiffFile): Row[] => [{ file }, ...file.hunks.flatMap((it) => [{ hunk: it.header }, ...it.lines])];

export function DiffView({ label, files, query = "", onEdit }: DiffViewProps) {
  const rows = useMemo(() => files.flatMap(rowsOf), [files]);
  const target = useMemo(() => {
    const wanted = query.toLowerCase();
    return wanted ? rows.findIndex((row) => "text" in row && row.text.toLowerCase().includes(wanted)) : -1;
  }, [rows, query]);
  const scroller = useRef<HTMLElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 20,
    overscan: 10,
  });
  useEffect(() => {
    if (target >= 0) virtualizer.scrollToIndex(target, { align: "center" });
  }, [virtualizer, target]);

  if (rows.length === 0) return <Empty icon={FileDiff} title="No changes" />;
  const shown = virtualizer.getVirtualItems();
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit does not make a scrolling region focusable by itself
    <section ref={scroller} className="scroll" aria-label={label} tabIndex={0}>
      <div style={{ height: virtualizer.getTotalSize(), paddingTop: shown[0]?.start }}>
        {shown.map(({ index }) => (
          <div key={index} data-index={index} ref={virtualizer.measureElement}>
            {rows[index] && <DiffRow row={rows[index]} current={index === target} query={query} onEdit={onEdit} />}
          </div>
        ))}
      </div>
    </section>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="number small">
      <span className="toned" data-tone="good">
        +{added}
      </span>{" "}
      <span className="toned" data-tone="bad">
        −{removed}
      </span>
    </span>
  );
}

const TONES = { added: "good", removed: "bad", context: undefined };
const SIGNS = { added: "+", removed: "−", context: "" };

function DiffRow({
  row,
  current,
  query = "",
  onEdit,
}: { row: Row; current: boolean } & Pick<DiffViewProps, "query" | "onEdit">) {
  if ("hunk" in row) return <div className="diff-line hunk clip">{row.hunk}</div>;
  if ("file" in row) {
    const { path, old_path, change, binary, added, removed } = row.file;
    return (
      <div className="diff-line file">
        <span className="grow clip">{change === "renamed" ? `${old_path} → ${path}` : path}</span>
        {change !== "modified" && <Badge>{change}</Badge>}
        {binary ? <Badge>binary</Badge> : <LineCounts added={added} removed={removed} />}
        {onEdit && !binary && change !== "deleted" && (
          <IconButton small icon={Pencil} label={`Edit ${path}`} onPress={() => onEdit(row.file)} />
        )}
      </div>
    );
  }
  const cut = row.text.length - LONGEST_LINE;
  return (
    <div className="diff-line" data-tone={TONES[row.kind]} aria-current={current}>
      <span className="gutter">{row.old}</span>
      <span className="gutter">{row.new}</span>
      <span className="sign">{SIGNS[row.kind]}</span>
      <span className="prose">
        <Marked text={row.text.slice(0, LONGEST_LINE)} query={query} />
        {cut > 0 && <span className="faint"> … {cut} more characters</span>}
      </span>
    </div>
  );
}
