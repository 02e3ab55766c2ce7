import { ChevronsUpDown, Database, Plus, Search } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import icon from "../../../src-tauri/icons/icon.svg";
import { useRunningRows } from "../api/changes";
import { useJobs } from "../api/jobs";
import { useTaskRows } from "../api/rows";

import { Glyph, VERDICTS } from "../components/Badges";
import { Button, IconButton, Keys, Spinner } from "../components/Button";
import { JobProgress } from "../components/JobProgress";
import { Menu } from "../components/Menu";
import { VirtualList } from "../components/VirtualList";
import { fileName } from "../lib/words";
import { openNewTask } from "../library/NewTaskDialog";
import { openImport } from "../source/ImportDialog";
import { useSources } from "../source/sources";
import { useStudioCommands } from "../welcome/studios";
import { openPalette } from "./Palette";
import { go, taskOf, useRoute } from "./route";
import { PLACES } from "./windowCommands";

export function Sidebar({ studio }: { studio: string }) {
  const route = useRoute();
  const { jobs } = useJobs();
  const source = "source" in route && !route.task ? route.source : undefined;
  return (
    <nav className="sidebar" aria-label="Studio">
      <Menu label="Studios" commands={useStudioCommands()}>
        <Button variant="ghost">
          <img src={icon} alt="" width={20} height={20} />
          <strong className="grow clip">{fileName(studio)}</strong>
          <ChevronsUpDown className="faint" />
        </Button>
      </Menu>
      <div className="links">
        <NavLink onPress={openPalette}>
          <Search />
          <span className="grow">Search</span>
          <Keys shortcut="mod+k" />
        </NavLink>
        {PLACES.map(({ screen, title, icon: Icon }) => (
          <NavLink key={screen} current={route.screen === screen} onPress={() => go({ screen })}>
            <Icon />
            {title}
          </NavLink>
        ))}
      </div>
      <Heading title="Sources" add="Import a repository" shortcut="mod+shift+o" onAdd={() => openImport()} />
      <div className="links">
        {useSources().map(({ name }) => (
          <NavLink key={name} current={source === name} onPress={() => go({ screen: "source", source: name })}>
            <Database />
            <span className="clip">{name}</span>
          </NavLink>
        ))}
      </div>
      <Heading title="Tasks" add="New task" shortcut="mod+n" onAdd={() => openNewTask()} />
      <Tasks />
      {jobs.map((job) => (
        <JobProgress key={job.id} job={job} compact />
      ))}
    </nav>
  );
}

function NavLink({ current, onPress, children }: { current?: boolean; onPress: () => void; children: ReactNode }) {
  return (
    <button type="button" aria-current={current ? "page" : undefined} onClick={onPress}>
      {children}
    </button>
  );
}

function Heading({ title, add, shortcut, onAdd }: { title: string; add: string; shortcut: string; onAdd: () => void }) {
  return (
    <div className="heading row">
      <span className="grow">{title}</span>
      <IconButton small icon={Plus} label={add} shortcut={shortcut} onPress={onAdd} />
    </div>
  );
}

function Tasks() {
  const route = useRoute();
  const { data } = useTaskRows();
  useRunningRows(data);
  const rows = useMemo(() => data?.filter((row) => !row.archived) ?? [], [data]);
  // The screen beside it is drawn first.
  const isDue = useDeferredValue(true, false);
  if (rows.length === 0 || !isDue) return <div className="grow" />;
  const screen = route.screen === "validate" || route.screen === "export" ? route.screen : "author";
  return (
    <VirtualList
      label="Open a task"
      count={rows.length}
      rowHeight={28}
      selected={rows.findIndex((row) => row.id === taskOf(route))}
      onEnter={() => document.querySelector<HTMLElement>("main .cm-content, main .scroll")?.focus()}
      onSelect={(index) => rows[index] && go({ screen, task: rows[index].id })}
    >
      {(index) =>
        rows[index] && (
          <>
            {rows[index].running ? <Spinner /> : <Glyph look={VERDICTS[rows[index].verdict]} />}
            <span className="clip" title={rows[index].title}>
              {rows[index].title}
            </span>
          </>
        )
      }
    </VirtualList>
  );
}
