import { useState } from "react";
import type { TaskImport } from "../api/generated";
import { runJob } from "../api/jobs";
import { Badge } from "../components/Badges";
import { Dialog, FormDialog, openDialog } from "../components/Dialog";
import { Scroll } from "../components/Layout";
import { PathField } from "../components/PathField";
import { ErrorNote } from "../components/States";
import { Sentence } from "../components/Text";
import { counted } from "../lib/words";

export const openTaskImport = () => openDialog(<TaskImportDialog />);

function TaskImportDialog() {
  const [path, setPath] = useState("");
  const run = async () => {
    const result = await runJob(
      "import_tasks",
      { path: path.trim() },
      { topic: "import-tasks", title: "Importing tasks" },
    );
    openDialog(<Imported {...result} />);
  };
  return (
    <FormDialog title="Import tasks" action="Import" canSubmit={path.trim() !== ""} onSubmit={run}>
      <PathField
        label="Tasks to import"
        hint="A Harbor task or a folder of them, SWE-bench records, or plain task folders."
        kinds={["folder", "file"]}
        autoFocus
        value={path}
        onChange={setPath}
      />
    </FormDialog>
  );
}

function Imported({ tasks, failed }: TaskImport) {
  return (
    <Dialog title={`Imported ${counted(tasks.length, "task")}`}>
      <Scroll label="What was imported">
        <div className="pad stack">
          {failed.map(({ from, error }) => (
            <ErrorNote key={from} error={{ ...error, file: error.file ?? from }} />
          ))}
          {tasks.map(({ id, format, notes }) => (
            <div key={id} className="stack tight">
              <div className="row">
                <code className="grow clip">{id}</code>
                <Badge>{format}</Badge>
              </div>
              {notes.map((note) => (
                <p key={note} className="faint small">
                  <Sentence text={note} />
                </p>
              ))}
            </div>
          ))}
        </div>
      </Scroll>
    </Dialog>
  );
}
