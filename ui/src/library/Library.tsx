import "./library.css";
import { ChevronRight, Search, SearchX, Sparkles } from "lucide-react";
import { useDeferredValue, useMemo, useRef, useState } from "react";
import type { TaskRow, Verdict } from "../api/generated";
import { useRead } from "../api/queries";
import { useTaskRows } from "../api/rows";
import { Badge, reasonFor, TrialDots, VERDICTS, VerdictBadge } from "../components/Badges";
import { Button, Keys, Spinner } from "../components/Button";
import { type Choice, SearchField, Segments } from "../components/Fields";
import { Menu } from "../components/Menu";
import { Banner, Empty, Loaded } from "../components/States";
import { Marked, Message } from "../components/Text";
import { VirtualList } from "../components/VirtualList";
import { useSettled } from "../lib/hooks";
import { capitalised, counted } from "../lib/words";
import { useCommands } from "../shell/commands";
import { Header } from "../shell/Header";
import { go, goToPlace } from "../shell/route";
import { openImport } from "../source/ImportDialog";

import { fits, isOn, type Shelf } from "./filter";
import { GettingStarted, Machine } from "./GettingStarted";
import { openNewTask } from "./NewTaskDialog";
import { nextStepOf, taskCommands } from "./taskActions";

export function Library() {
  const rows = useTaskRows();
  const sources = useRead("sources", {});
  const untouched =
    sources.data?.length === 0 && !!rows.data?.length && rows.data.every(({ verdict }) => verdict === "draft");
  const step = sources.data?.length
    ? { title: "New task", run: () => openNewTask() }
    : { title: "Import a repository", run: () => openImport() };
  return (
    <>
      <Header
        title="Library"
        step={sources.isPending ? undefined : step}
        note={
          rows.isPlaceholderData && (
            <span className="row faint small" aria-busy>
              <Spinner /> Checking for changes
            </span>
          )
        }
      />
      {untouched && (
        <Banner tone="accent" icon={Sparkles}>
          Open a task to see how it is written, then validate it: the controls need no key. When you are ready, import a
          repository of your own.
        </Banner>
      )}
      <Loaded query={rows}>
        {(all) => (all.length === 0 ? <GettingStarted /> : <Tasks all={all} checked={!rows.isPlaceholderData} />)}
      </Loaded>
    </>
  );
}

function shelvesOf(all: TaskRow[]): Choice<Shelf>[] {
  const verdicts = Object.entries(VERDICTS).map(([id, { label }]) => ({ id: id as Verdict, label }));
  const shelves: Choice<Shelf>[] = [{ id: "all", label: "All" }, ...verdicts, { id: "archived", label: "Archived" }];
  return shelves
    .map((shelf) => ({ ...shelf, count: all.filter((row) => isOn(shelf.id, row)).length }))
    .filter(({ id, count }) => id === "all" || count > 0);
}

function Tasks({ all, checked }: { all: TaskRow[]; checked: boolean }) {
  const [query, setQuery] = useState("");
  const [chosenShelf, setShelf] = useState<Shelf>("all");
  const [cursor, setCursor] = useState(0);
  const [search, list] = [useRef<HTMLInputElement>(null), useRef<HTMLDivElement>(null)];
  const shelves = useMemo(() => shelvesOf(all), [all]);
  const shelf = shelves.some(({ id }) => id === chosenShelf) ? chosenShelf : "all";
  const text = useSettled(query.trim());
  const found = useRead("search_tasks", text.length > 1 ? { query: text } : null).data;
  const hits = useMemo(() => new Map(found?.toReversed().map((hit) => [hit.id, hit])), [found]);
  const rows = all.filter((row) => isOn(shelf, row) && (fits(row, query) || hits.has(row.id)));
  const selected = Math.min(cursor, rows.length - 1);
  const row = rows[selected];
  const previewed = useDeferredValue<TaskRow | undefined | null>(row, null);
  const hitIn = (task: TaskRow) => (fits(task, query) ? undefined : hits.get(task.id));
  const open = (task?: TaskRow) => task && goToPlace(task.id, hitIn(task) ?? { file: null });

  useCommands("Library", [{ title: "Filter tasks", icon: Search, shortcut: "/", run: () => search.current?.focus() }]);
  useCommands("Task", row ? taskCommands(row) : []);

  return (
    <div className="panes">
      <div className="pane">
        <div className="bar">
          <SearchField
            ref={search}
            label="Filter by title, tag or any text"
            value={query}
            onChange={(typed) => {
              setQuery(typed);
              setCursor(0);
            }}
            onSubmit={() => open(row)}
            onLeave={() => list.current?.focus()}
          />
          <Segments label="Verdict" choices={shelves} value={shelf} onChange={setShelf} />
        </div>
        {rows.length === 0 ? (
          <Empty icon={SearchX} title="No task matches">
            Titles, tags, prompts, rubrics, hidden tests and solutions were searched.
          </Empty>
        ) : (
          <VirtualList
            ref={list}
            autoFocus
            label="Tasks"
            count={rows.length}
            rowHeight={36}
            selected={selected}
            onSelect={setCursor}
            onOpen={(index) => open(rows[index])}
          >
            {(index) =>
              rows[index] && <Row row={rows[index]} query={query.trim()} excerpt={hitIn(rows[index])?.text} />
            }
          </VirtualList>
        )}
        <div className="bar foot">
          <span className="grow">{counted(rows.length, "task")}</span>
          <Keys shortcut="enter" /> Open <Keys shortcut="/" /> Filter <Keys shortcut="mod+/" /> Shortcuts
        </div>
      </div>
      <aside className="pane evidence" aria-label="About the selected task">
        <div className="scroll pad stack roomy">
          {previewed && <Preview row={previewed} />}
          {checked && <Machine />}
        </div>
      </aside>
    </div>
  );
}

const TAG_ORDER = ["role", "category", "difficulty", "complexity"];

function Row({ row, query, excerpt }: { row: TaskRow; query: string; excerpt?: string }) {
  return (
    <div className="task-row">
      <span className="row">
        <VerdictBadge verdict={row.verdict} />
      </span>
      <span className="clip">
        <span className="title">
          <Marked text={row.title} query={query} />
        </span>
        {excerpt && (
          <span className="faint small">
            {" "}
            <Marked text={excerpt} query={query} />
          </span>
        )}
      </span>
      <span className="tags row">
        {TAG_ORDER.filter((name) => row.tags[name]).map((name) => (
          <span key={name} className="tag">
            {row.tags[name]}
          </span>
        ))}
      </span>
      <span className="row">
        {row.running && <Spinner />}
        <TrialDots outcomes={row.trials} most={6} />
      </span>
      <span className="row faint small">
        {nextStepOf(row).title}
        <ChevronRight />
      </span>
    </div>
  );
}

function Preview({ row }: { row: TaskRow }) {
  const step = nextStepOf(row);
  return (
    <section className="stack">
      <div className="stack tight">
        <code className="faint clip">{row.id}</code>
        <h2 className="prose large">{row.title}</h2>
      </div>
      <div className="row wrap">
        <VerdictBadge verdict={row.verdict} />
        {row.warnings > 0 && <Badge tone="warn">{counted(row.warnings, "warning")}</Badge>}
        {row.stale && <Badge tone="warn">Stale evidence</Badge>}
        <TrialDots outcomes={row.trials} />
      </div>
      <p className="soft prose">
        <Message text={capitalised(reasonFor(row))} />
      </p>
      <div className="row wrap tight">
        {Object.entries(row.tags).map(([name, value]) => (
          <span key={name} className="tag" title={name}>
            {value}
          </span>
        ))}
      </div>
      <div className="row">
        <Button onPress={step.run}>{step.title}</Button>
        {row.verdict !== "draft" && step.screen !== "validate" && (
          <Button onPress={() => go({ screen: "validate", task: row.id })}>See the evidence</Button>
        )}
        <Menu label="More for this task" commands={taskCommands(row)} />
      </div>
    </section>
  );
}
