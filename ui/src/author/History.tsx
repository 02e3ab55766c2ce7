import { History as HistoryIcon } from "lucide-react";
import { useState } from "react";
import { saveAll } from "../api/autosave";
import type { TaskVersion } from "../api/generated";
import { change, reporting, useRead } from "../api/queries";
import { call } from "../api/shell";
import { Button } from "../components/Button";
import { closeDialog, Dialog, openDialog } from "../components/Dialog";
import { DiffView } from "../components/DiffView";
import { Empty, Loaded } from "../components/States";
import { toast } from "../components/Toasts";
import { VirtualList } from "../components/VirtualList";
import { ago } from "../lib/words";

export const openHistory = (id: string) => saveAll().then(() => openDialog(<History id={id} />));

function History({ id }: { id: string }) {
  return (
    <Dialog wide title="History">
      <Loaded query={useRead("task_history", { id })}>
        {(versions) =>
          versions.length > 0 ? (
            <Versions id={id} versions={versions} />
          ) : (
            <Empty icon={HistoryIcon} title="No earlier version">
              A version is kept whenever the task is saved.
            </Empty>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function Versions({ id, versions }: { id: string; versions: TaskVersion[] }) {
  const [cursor, setCursor] = useState(0);
  const chosen = versions[cursor];
  const diff = useRead("version_diff", chosen ? { id, version: chosen.version } : null);
  const restore = reporting(async () => {
    if (!chosen) return;
    await change("restore_version", { id, version: chosen.version });
    const before = (await call("task_history", { id }))[1];
    closeDialog();
    toast("Restored an earlier version", {
      undo: before && (() => change("restore_version", { id, version: before.version })),
    });
  });
  return (
    <>
      <div className="panes">
        <div className="pane side">
          <VirtualList
            autoFocus
            label="Versions"
            count={versions.length}
            rowHeight={44}
            selected={cursor}
            onSelect={setCursor}
          >
            {(index) =>
              versions[index] && (
                <div className="grow">
                  <div>
                    {ago(new Date(versions[index].time))}
                    {versions[index].outside && <span className="faint small"> · from outside</span>}
                  </div>
                  <div className="faint small clip">{versions[index].changed.join(", ")}</div>
                </div>
              )
            }
          </VirtualList>
        </div>
        <div className="pane">
          <Loaded query={diff}>{(files) => <DiffView label="What this version changed" files={files} />}</Loaded>
        </div>
      </div>
      <footer>
        <span className="grow faint">Restoring adds a version, so nothing is lost.</span>
        <Button variant="primary" onPress={restore}>
          Restore this version
        </Button>
      </footer>
    </>
  );
}
