import { FileCheck, FolderTree, ListChecks, PackageCheck } from "lucide-react";
import { useState } from "react";
import type { Allowance, ExportFormat, ExportResult } from "../api/generated";
import { useJob } from "../api/jobs";
import { reporting, useRead } from "../api/queries";
import { shell } from "../api/shell";
import { Button } from "../components/Button";
import { openDialog } from "../components/Dialog";
import { Segments } from "../components/Fields";
import { Scroll } from "../components/Layout";
import { Banner, Loaded } from "../components/States";
import { Sentence } from "../components/Text";
import { useCommands } from "../shell/commands";
import { useNextStep } from "../shell/nextStep";
import { Checklist } from "./Checklist";
import { ExportDialog, FORMATS, requestFor } from "./ExportDialog";
import { Preview } from "./Preview";
import { Receipt } from "./Receipt";

const VIEWS = [
  { id: "checklist", label: "Checklist", icon: ListChecks },
  { id: "files", label: "Files", icon: FolderTree },
] as const;

export default function Export({ task }: { task: string }) {
  const [view, setView] = useState<"checklist" | "files">("checklist");
  const [format, setFormat] = useState<ExportFormat>("harbor");
  const [allow, setAllow] = useState<Allowance[]>([]);
  const [done, setDone] = useState<ExportResult>();
  const request = requestFor({ ids: [task], format, allow });
  const plan = useRead("export_plan", { request }, { keep: true });
  const readiness = plan.data?.tasks[0];
  const exported = done?.tasks[0];
  useNextStep({
    title: "Export…",
    icon: PackageCheck,
    disabled: !readiness?.ready,
    pending: useJob("export") !== undefined,
    run: () => openDialog(<ExportDialog request={request} onDone={setDone} />),
  });
  useCommands(
    "Export",
    VIEWS.map(({ id, label, icon }, at) => ({
      title: `Show the ${label.toLowerCase()}`,
      icon,
      shortcut: `alt+${at + 1}`,
      run: () => setView(id),
    })),
  );
  return (
    <>
      <div className="bar views">
        <Segments label="View" choices={VIEWS} value={view} onChange={setView} />
        <span className="grow end faint small">Format</span>
        <Segments label="Format" choices={FORMATS} value={format} onChange={setFormat} />
      </div>
      {exported && (
        <Banner
          tone="good"
          icon={FileCheck}
          action={
            <Button small onPress={reporting(() => shell.openInEditor(exported.dir))}>
              Open it
            </Button>
          }
        >
          Exported to <code>{exported.dir}</code>, with its receipt.
          {exported.notes.map((note) => (
            <p key={note} className="soft small">
              <Sentence text={note} />
            </p>
          ))}
        </Banner>
      )}
      {view === "files" ? (
        <Preview key={format} id={task} format={format} />
      ) : (
        <div className="panes">
          <Scroll label="Checklist">
            <div className="page">
              <Loaded query={plan}>
                {() => readiness && <Checklist readiness={readiness} allow={allow} onAllow={setAllow} />}
              </Loaded>
            </div>
          </Scroll>
          <aside className="pane evidence" aria-label="Receipt">
            <Receipt id={task} format={format} />
          </aside>
        </div>
      )}
    </>
  );
}
