import { Circle, CircleCheck, CircleSlash, History, OctagonAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { DeidSummary, TaskRow } from "../api/generated";
import { useRead } from "../api/queries";
import { useTaskRows } from "../api/rows";
import { Glyph, type Look } from "../components/Badges";
import { Menu } from "../components/Menu";
import { openNewTask } from "../library/NewTaskDialog";
import { nextStepOf, taskCommands } from "../library/taskActions";
import { useSources } from "../source/sources";
import { useCommands } from "./commands";
import { Header } from "./Header";
import { go, type Route, taskOf } from "./route";

const STATES = {
  open: { label: "To do", tone: "plain", icon: Circle },
  done: { label: "Done", tone: "good", icon: CircleCheck },
  stale: { label: "Stale", tone: "warn", icon: History },
  blocked: { label: "Blocked", tone: "bad", icon: OctagonAlert },
  needless: { label: "Not needed", tone: "plain", icon: CircleSlash },
} satisfies Record<string, Look>;

type Stage = "source" | "deid" | "author" | "validate" | "export";

const TITLES: Record<Stage, string> = {
  source: "Source",
  deid: "De-identify",
  author: "Author",
  validate: "Validate",
  export: "Export",
};

function statesOf(hasSource: boolean, deid?: DeidSummary, row?: TaskRow): Record<Stage, keyof typeof STATES> {
  const validated = row !== undefined && row.verdict !== "draft" && row.verdict !== "broken";
  return {
    source: hasSource ? "done" : "needless",
    deid: !hasSource ? "needless" : deid?.applied ? "done" : deid?.scanned && row ? "stale" : "open",
    author: !row || row.next === "author" ? "open" : row.verdict === "broken" ? "blocked" : "done",
    validate: row?.stale ? "stale" : validated && !row.running && row.next !== "validate" ? "done" : "open",
    export: row?.verdict === "broken" ? "blocked" : "open",
  };
}

/** The header that a task's or a source's stages share. `children` gets the source that they belong to. */
export function Stages({ route, children }: { route: Route; children: (source: string | undefined) => ReactNode }) {
  const task = taskOf(route);
  const sources = useSources();
  const ofTask = sources.find(({ tasks }) => task !== undefined && tasks.includes(task))?.name;
  const source = ("source" in route ? route.source : undefined) ?? ofTask;
  const isStage = task !== undefined || source !== undefined;
  return (
    <>
      {isStage && (
        <StageHeader current={route.screen === "trial" ? "validate" : route.screen} task={task} source={source} />
      )}
      {children(source)}
    </>
  );
}

function StageHeader({ current, task, source }: { current: string; task?: string; source?: string }) {
  const row = useTaskRows().data?.find(({ id }) => id === task);
  const deid = useRead("deid_summary", source ? { name: source } : null).data;
  const states = statesOf(source !== undefined, deid, row);
  const open = (screen: Stage) => {
    if (screen === "source" || screen === "deid") go({ screen, source, task });
    else if (task) go({ screen, task });
    else openNewTask({ source });
  };
  const stages = (Object.keys(TITLES) as Stage[]).map((stage, at) => ({
    stage,
    title: `Go to ${TITLES[stage]}`,
    icon: STATES[states[stage]].icon,
    shortcut: `mod+${at + 1}`,
    disabled: !task && (stage === "validate" || stage === "export"),
    run: () => open(stage),
  }));
  const commands = row ? taskCommands(row) : [];
  useCommands("Stages", stages);
  useCommands("Task", commands);
  const tabs = (
    <nav className="stages" aria-label="Stages">
      {stages.map(({ stage, disabled, run }) => (
        <button
          key={stage}
          type="button"
          aria-current={stage === current ? "page" : undefined}
          title={STATES[states[stage]].label}
          disabled={disabled}
          onClick={run}
        >
          <Glyph look={STATES[states[stage]]} />
          {TITLES[stage]}
        </button>
      ))}
    </nav>
  );
  const menu = row && <Menu label="More for this task" commands={commands} />;
  return <Header title={row?.title ?? task ?? source ?? ""} note={menu} tabs={tabs} step={row && nextStepOf(row)} />;
}
