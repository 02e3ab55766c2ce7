import { useState } from "react";
import type { CommitSummary, SourceDetail } from "../api/generated";
import { useRead } from "../api/queries";
import { Loaded } from "../components/States";
import { openNewTask } from "../library/NewTaskDialog";
import { useNextStep } from "../shell/nextStep";
import { go, taskOf, useRoute } from "../shell/route";
import { About } from "./About";
import { Commits } from "./Commits";
import { NoSource } from "./NoSource";

export default function Source({ name }: { name: string | undefined }) {
  const source = useRead("source", name ? { name } : null);
  return name ? <Loaded query={source}>{(it) => <Imported source={it} />}</Loaded> : <NoSource />;
}

function Imported({ source }: { source: SourceDetail }) {
  const { name } = source;
  const task = taskOf(useRoute());
  const applied = useRead("deid_summary", { name }).data?.applied;
  const [commit, setCommit] = useState<CommitSummary>();
  const start = () => openNewTask({ source: name, commit });
  const deidentify = { title: "De-identify", run: () => go({ screen: "deid", source: name, task }) };
  const create = { title: commit ? "Start from this commit" : "New task", run: start };
  useNextStep(applied === undefined ? undefined : applied ? create : deidentify);
  return (
    <div className="panes">
      <Commits source={source} onSelect={setCommit} onStart={start} />
      <aside className="pane evidence" aria-label="About the source">
        <About source={source} />
      </aside>
    </div>
  );
}
