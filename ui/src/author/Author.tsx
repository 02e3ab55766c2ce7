import "./author.css";
import { Container, Eye, FileCode, History, MessageSquareText, SquareArrowOutUpRight, SquarePen } from "lucide-react";
import { useEffect, useState } from "react";
import { saveAll, useSaveState } from "../api/autosave";
import type { TaskDraft } from "../api/generated";
import { useRead } from "../api/queries";
import { Button, IconButton } from "../components/Button";
import { Segments, Switch } from "../components/Fields";
import { Menu } from "../components/Menu";
import { Loaded } from "../components/States";
import { useCommands } from "../shell/commands";
import { useNextStep } from "../shell/nextStep";
import { go, type Place } from "../shell/route";
import { AgentView } from "./AgentView";
import { Brief } from "./Brief";
import { Environment } from "./Environment";
import { Files } from "./Files";
import { openHistory } from "./History";
import { openCapture, openWorkingCopy } from "./WorkingCopy";

export default function Author({ task, place }: { task: string; place: Place }) {
  return (
    <Loaded query={useRead("task_draft", { id: task })}>{(draft) => <Drafting draft={draft} place={place} />}</Loaded>
  );
}

const VIEWS = [
  { id: "brief", label: "Prompt and rubric", icon: MessageSquareText },
  { id: "files", label: "Tests and solution", icon: FileCode },
  { id: "environment", label: "Environment", icon: Container },
] as const;

type View = (typeof VIEWS)[number]["id"];

const viewOf = ({ file }: Place): View => (file === undefined || file === "prompt.md" ? "brief" : "files");
const SAVE_STATES = { saved: "Saved", saving: "Saving", stuck: "Not saved" };

function Drafting({ draft, place }: { draft: TaskDraft; place: Place }) {
  const { id } = draft;
  const [view, setView] = useState(viewOf(place));
  const [asAgent, setAsAgent] = useState(false);
  const saveState = useSaveState();
  const show = (next: View) => {
    setView(next);
    setAsAgent(false);
  };
  useEffect(() => {
    setView(viewOf(place));
    setAsAgent(false);
  }, [place]);

  useNextStep({ title: "Validate", run: () => saveAll().then(() => go({ screen: "validate", task: id })) });
  const working = [
    {
      title: "Open in my editor",
      detail: "a working copy",
      icon: SquareArrowOutUpRight,
      shortcut: "mod+e",
      run: () => openWorkingCopy(id),
    },
    { title: "Capture the working copy…", icon: SquarePen, shortcut: "mod+shift+c", run: () => openCapture(id) },
  ];
  useCommands("Author", [
    ...VIEWS.map((it, at) => ({
      title: `Show the ${it.label.toLowerCase()}`,
      icon: it.icon,
      shortcut: `alt+${at + 1}`,
      run: () => show(it.id),
    })),
    { title: "Show what the agent will see", icon: Eye, shortcut: "alt+4", run: () => setAsAgent(!asAgent) },
    ...working,
    { title: "History", icon: History, shortcut: "mod+shift+h", run: () => openHistory(id) },
    { title: "Save now", shortcut: "mod+s", disabled: saveState === "saved", run: saveAll },
  ]);

  return (
    <>
      <div className="bar views">
        <Segments label="View" choices={VIEWS} value={asAgent ? null : view} onChange={show} />
        <span className={saveState === "stuck" ? "grow end small toned" : "grow end small faint"} data-tone="bad">
          {SAVE_STATES[saveState]}
        </span>
        <IconButton icon={History} label="History" shortcut="mod+shift+h" onPress={() => openHistory(id)} />
        <Menu label="Working copy" commands={working}>
          <Button variant="ghost" icon={SquareArrowOutUpRight}>
            My editor
          </Button>
        </Menu>
        <Switch isSelected={asAgent} onChange={setAsAgent}>
          Agent's view
        </Switch>
      </div>
      {asAgent ? (
        <AgentView id={id} />
      ) : view === "brief" ? (
        <Brief draft={draft} line={place.file === "prompt.md" ? place.line : undefined} />
      ) : view === "files" ? (
        <Files draft={draft} place={place} />
      ) : (
        <Environment draft={draft} />
      )}
    </>
  );
}
