import { useState } from "react";
import { change, refresh, useRead } from "../api/queries";
import { FormDialog } from "../components/Dialog";
import { Checkbox } from "../components/Fields";
import { Loaded } from "../components/States";
import { toast } from "../components/Toasts";
import { capitalised, size } from "../lib/words";

export function CleanDialog() {
  const [oldRuns, setOldRuns] = useState(false);
  const found = useRead("clean", { old_runs: oldRuns, dry_run: true }, { keep: true });
  const clean = async () => {
    const freed = await change("clean", { old_runs: oldRuns, dry_run: false });
    void refresh("doctor");
    toast(`Freed ${size(freed.reduce((sum, { bytes }) => sum + bytes, 0))}`);
  };
  return (
    <FormDialog title="Free disk space" action="Free it" canSubmit={found.isSuccess} onSubmit={clean}>
      <Loaded query={found}>
        {(groups) => (
          <ul className="card rows">
            {groups.map(({ what, bytes }) => (
              <li key={what} className="row">
                <span className="grow">{capitalised(what)}</span>
                <span className="faint number">{size(bytes)}</span>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <Checkbox isSelected={oldRuns} onChange={setOldRuns}>
        Also delete trials that were interrupted, or ran on an earlier prompt or workspace. This cannot be undone.
      </Checkbox>
    </FormDialog>
  );
}
