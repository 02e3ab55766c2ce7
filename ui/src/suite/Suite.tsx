import "./suite.css";
import { Cloud, FileSpreadsheet, Grid2x2, PackageCheck, Pencil, Play, Plus, Trash2, Trophy } from "lucide-react";
import { useState } from "react";
import { change, reporting, useRead } from "../api/queries";
import { Button } from "../components/Button";
import { openDialog } from "../components/Dialog";
import { Segments, Select } from "../components/Fields";
import { Menu } from "../components/Menu";
import { askForPath } from "../components/PathField";
import { toast } from "../components/Toasts";
import { ExportDialog, requestFor } from "../export/ExportDialog";
import { counted } from "../lib/words";
import { editSettings, without } from "../settings/document";
import { useCommands } from "../shell/commands";
import { Header } from "../shell/Header";
import { openHarbor, openStart } from "../validate/StartDialog";
import { Coverage } from "./Coverage";
import { Leaderboard } from "./Leaderboard";
import { SuiteDialog } from "./SuiteDialog";

const VIEWS = [
  { id: "leaderboard", label: "Leaderboard", icon: Trophy },
  { id: "coverage", label: "Coverage", icon: Grid2x2 },
] as const;

/** No suite can have this name. */
const EVERY_TASK = "/";

export default function Suite() {
  const suites = useRead("settings", {}).data?.suites ?? {};
  const [chosen, setChosen] = useState(EVERY_TASK);
  const [view, setView] = useState<"leaderboard" | "coverage">("leaderboard");
  const members = suites[chosen];
  const suite = members ? chosen : null;

  const edit = (name?: string) => () =>
    openDialog(<SuiteDialog was={name} given={name ? members : undefined} onSaved={setChosen} />);
  const remove = reporting(async () =>
    toast(`Deleted the suite ${chosen}`, {
      undo: await editSettings((it) => ({ suites: without(it.suites, chosen) })),
    }),
  );
  const writeReport = () =>
    askForPath({
      title: "Write the report",
      label: "Folder",
      action: "Write",
      onAnswer: async (out) =>
        toast(`Wrote ${counted((await change("write_report", { suite, by: null, out })).length, "file")} to ${out}`),
    });
  const validate = {
    title: "Validate these tasks…",
    icon: Play,
    disabled: members?.tasks.length === 0,
    run: () => openStart(members?.tasks ?? []),
  };
  const more = [
    { title: "New suite…", icon: Plus, run: edit() },
    { title: "Choose the suite's tasks…", icon: Pencil, disabled: !suite, run: edit(chosen) },
    { title: "Delete the suite", icon: Trash2, disabled: !suite, run: remove },
    {
      title: "Run the trials on Harbor…",
      icon: Cloud,
      disabled: validate.disabled,
      run: () => openHarbor(members?.tasks ?? []),
    },
    { title: "Write the report to a folder…", icon: FileSpreadsheet, run: writeReport },
  ];
  useCommands("Suite", [
    ...VIEWS.map(({ id, label, icon }, at) => ({
      title: `Show the ${label.toLowerCase()}`,
      icon,
      shortcut: `alt+${at + 1}`,
      run: () => setView(id),
    })),
    validate,
    ...more,
  ]);
  const choices = [
    { id: EVERY_TASK, label: "Every task" },
    ...Object.keys(suites).map((name) => ({ id: name, label: name })),
  ];

  return (
    <>
      <Header
        title="Suite"
        note={<Select hideLabel label="Suite" choices={choices} value={suite ?? EVERY_TASK} onChange={setChosen} />}
        step={{
          title: "Export…",
          icon: PackageCheck,
          run: () => openDialog(<ExportDialog request={requestFor({ suite })} />),
        }}
      >
        <Menu label="More for suites" commands={more} />
        <Button icon={Play} isDisabled={validate.disabled} onPress={validate.run}>
          Validate…
        </Button>
      </Header>
      <div className="bar views">
        <Segments label="View" choices={VIEWS} value={view} onChange={setView} />
        <span className="grow clip end faint small">{members?.description}</span>
      </div>
      {view === "coverage" ? (
        <Coverage suite={suite} onNewSuite={edit()} />
      ) : (
        <Leaderboard suite={suite} onValidate={validate.run} />
      )}
    </>
  );
}
