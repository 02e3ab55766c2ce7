import { useState } from "react";
import { saveAll } from "../api/autosave";
import type { CaptureTarget } from "../api/generated";
import { change, refresh, reporting, useRead } from "../api/queries";
import { call, shell } from "../api/shell";
import { FormDialog, openDialog } from "../components/Dialog";
import { DiffView } from "../components/DiffView";
import { type Choice, Select, TextField } from "../components/Fields";
import { Loaded } from "../components/States";
import { toast } from "../components/Toasts";
import { slug } from "../lib/words";

export const openWorkingCopy = reporting(async (id: string) => {
  await saveAll();
  const folder = await call("working_copy", { id });
  openDialog(<Capture id={id} folder={folder} />);
  await shell.openInEditor(folder);
});

export function openCapture(id: string) {
  void refresh("working_changes");
  openDialog(<Capture id={id} />);
}

type Target = "both" | "solution" | "hidden" | "good" | "bad";

const TARGETS: Choice<Target>[] = [
  { id: "both", label: "Solution and hidden tests", hint: "Test files are hidden, and the rest is the solution." },
  { id: "solution", label: "The solution" },
  { id: "hidden", label: "Hidden tests" },
  { id: "good", label: "A good attempt", hint: "Another right solution, which must pass." },
  { id: "bad", label: "A bad attempt", hint: "A plausible wrong one, which must fail." },
];

function Capture({ id, folder }: { id: string; folder?: string }) {
  const changes = useRead("working_changes", { id }, { every: 2000 });
  const [kind, setKind] = useState<Target>("both");
  const [name, setName] = useState("");
  const isAttempt = kind === "good" || kind === "bad";
  const capture = async () => {
    const target: CaptureTarget = isAttempt ? { kind: "attempt", attempt: kind, name: slug(name) } : { kind };
    const files = await change("capture_work", { id, target });
    toast(files.length ? `Wrote ${files.join(", ")}` : "The task has all of this already");
  };
  return (
    <FormDialog
      wide
      title="Capture the working copy"
      action="Capture"
      canSubmit={!!changes.data?.length && (!isAttempt || slug(name) !== "")}
      onSubmit={capture}
    >
      {folder && (
        <p className="soft">
          Make your change in <code className="quoted">{folder}</code>. It shows here as you save.
        </p>
      )}
      <div className="columns">
        <Select label="Capture it as" choices={TARGETS} value={kind} onChange={setKind} />
        {isAttempt ? (
          <TextField mono label="Name" placeholder="swallows-the-error" value={name} onChange={setName} />
        ) : (
          <span />
        )}
      </div>
      <div className="card pane framed">
        <Loaded query={changes}>{(files) => <DiffView label="Changes in the working copy" files={files} />}</Loaded>
      </div>
    </FormDialog>
  );
}
