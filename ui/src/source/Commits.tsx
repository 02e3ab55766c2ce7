import "./source.css";
import { GitCommitHorizontal } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { CommitSuggestion, CommitSummary, DiffFile, SourceDetail } from "../api/generated";
import { useRead } from "../api/queries";
import { Badge } from "../components/Badges";
import { Button } from "../components/Button";
import { DiffView } from "../components/DiffView";
import { SearchField, Segments } from "../components/Fields";
import { Empty, Loaded } from "../components/States";
import { VirtualList } from "../components/VirtualList";
import { useSettled } from "../lib/hooks";
import { counted, hasWords, sentence } from "../lib/words";
import { openNewTask } from "../library/NewTaskDialog";
import { shortCommit } from "./sources";

interface CommitsProps {
  source: SourceDetail;
  onSelect: (commit: CommitSummary | undefined) => void;
  onStart: () => void;
}

type Row = Partial<CommitSuggestion> & { commit: CommitSummary };

const BATCH = 500;
const VIEWS = [
  { id: "suggested", label: "Good for a task" },
  { id: "all", label: "All commits" },
] as const;

export function Commits({ source: { name, commit: head }, onSelect, onStart }: CommitsProps) {
  const [view, setView] = useState<"suggested" | "all">("suggested");
  const [query, setQuery] = useState("");
  const [cursor, setCursor] = useState(0);
  const listBox = useRef<HTMLDivElement>(null);
  const [limit, setLimit] = useState(BATCH);
  const suggested = useRead("suggest_commits", head ? { name, limit: 100 } : null);
  const all = useRead("source_commits", head && view === "all" ? { name, offset: 0, limit } : null, { keep: true });
  const listed: Row[] = (view === "all" ? all.data?.map((commit) => ({ commit })) : suggested.data) ?? [];
  const rows = listed.filter(({ commit }) => hasWords(`${commit.subject} ${commit.id}`, query));
  const selected = Math.min(cursor, rows.length - 1);
  const row = rows[selected];
  useEffect(() => onSelect(row?.commit), [onSelect, row?.commit]);

  const fromScratch = <Button onPress={() => openNewTask({ source: name })}>New task on this code</Button>;
  if (!head) {
    return (
      <Empty icon={GitCommitHorizontal} title="This source has no history" actions={fromScratch}>
        Start a task on the code as it stands, and write its hidden tests and solution yourself.
      </Empty>
    );
  }
  const list = () =>
    rows.length === 0 ? (
      <Empty
        icon={GitCommitHorizontal}
        title={query ? "No commit matches" : "No commit stands out"}
        actions={fromScratch}
      >
        A commit makes a good task when it changes code and adds tests for that change.
      </Empty>
    ) : (
      <>
        <div className="pane commits" style={{ height: rows.length * 32 + 12 }}>
          <VirtualList
            ref={listBox}
            autoFocus
            label="Commits"
            count={rows.length}
            rowHeight={32}
            selected={selected}
            onSelect={setCursor}
            onEnter={onStart}
            onRange={(_, last) => last >= limit - 1 && setLimit(limit + BATCH)}
          >
            {(index) => rows[index] && <CommitRow row={rows[index]} />}
          </VirtualList>
        </div>
        {row && <Change name={name} row={row} />}
      </>
    );
  return (
    <div className="pane">
      <div className="bar">
        <SearchField label="Find a commit" value={query} onChange={setQuery} onLeave={() => listBox.current?.focus()} />
        <Segments label="Commits" choices={VIEWS} value={view} onChange={setView} />
      </div>
      {view === "all" ? <Loaded query={all}>{list}</Loaded> : <Loaded query={suggested}>{list}</Loaded>}
    </div>
  );
}

function CommitRow({ row: { commit, score, changed_lines } }: { row: Row }) {
  return (
    <>
      <code className="faint fixed">{shortCommit(commit.id)}</code>
      <span className="grow clip">{commit.subject}</span>
      {changed_lines !== undefined && <span className="faint small number">{counted(changed_lines, "line")}</span>}
      <span className="faint small number">{commit.date}</span>
      {score !== undefined && <Badge tone={score >= 60 ? "good" : "plain"}>Fit {score}</Badge>}
    </>
  );
}

const PROSE = /(\.(md|rst|txt|lock|ya?ml|json|cfg)|(^|\/)[A-Z-]+)$|^docs?\//;

/** What decides whether a commit makes a good task is its code, so notes and manifests go after it. */
const codeFirst = (files: DiffFile[]) =>
  files.toSorted((a, b) => Number(PROSE.test(a.path)) - Number(PROSE.test(b.path)));

function Change({ name, row: { commit, reasons } }: { name: string; row: Row }) {
  const diff = useRead("commit_diff", { name, rev: useSettled(commit.id) });
  return (
    <>
      <div className="commit-head stack tight">
        <div className="row">
          <h2 className="grow clip">{commit.subject}</h2>
          <span className="faint small fixed">{commit.author}</span>
          <Badge tone="warn">Original text</Badge>
        </div>
        {reasons && <p className="soft small">{reasons.map(sentence).join(" ")}</p>}
      </div>
      <Loaded query={diff}>{(files) => <DiffView label="The commit's change" files={codeFirst(files)} />}</Loaded>
    </>
  );
}
