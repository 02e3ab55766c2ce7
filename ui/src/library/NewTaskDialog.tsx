import { useState } from "react";
import type { CommitSummary } from "../api/generated";
import { runJob } from "../api/jobs";
import { change, useRead } from "../api/queries";
import { useTaskRows } from "../api/rows";
import { Button } from "../components/Button";
import { closeDialog, FormDialog, openDialog } from "../components/Dialog";
import { Select, TextField } from "../components/Fields";
import { Banner } from "../components/States";
import { Message } from "../components/Text";
import { toast } from "../components/Toasts";
import { same } from "../lib/merge";
import { withPseudonyms } from "../lib/pseudonyms";
import { counted, sentence, slug, unused } from "../lib/words";
import { go } from "../shell/route";
import { shortCommit, useSources } from "../source/sources";

interface Start {
  source?: string;
  commit?: CommitSummary;
}

export const openNewTask = (start: Start = {}) => openDialog(<NewTaskDialog {...start} />);

/** No source can have this name. */
const BLANK = "/";

/** Set-up and test commands that the author corrected while de-identifying, so that nobody types them twice. */
function useProvenCommands(name: string | null) {
  const proven = useRead("last_verification", name ? { name } : null).data?.verification;
  const suggested = useRead("suggest_recipe", name && proven ? { name } : null).data;
  const isOwn =
    proven?.tests && suggested !== undefined && !same([proven.setup, proven.test], [suggested?.setup, suggested?.test]);
  return isOwn ? { setup: proven.setup, test: proven.test } : { setup: [], test: null };
}

function NewTaskDialog({ source: given, commit }: Start) {
  const sources = useSources();
  const taken = useTaskRows().data?.map(({ id }) => id) ?? [];
  const [chosen, setSource] = useState(given);
  const [title, setTitle] = useState("");
  const [typedId, setId] = useState<string>();
  const source = chosen ?? sources[0]?.name ?? BLANK;
  const spans = useRead("private_spans", commit ? { text: commit.subject, task: null } : null).data;
  const subject = commit && spans ? withPseudonyms(commit.subject, spans) : "";
  const id = typedId ?? unused(slug(title || subject, 5) || "task", taken);
  const waiting = useRead("deid_summary", source === BLANK ? null : { name: source }).data?.applied === false;

  const commands = useProvenCommands(source === BLANK ? null : source);

  const create = async () => {
    if (source === BLANK) await change("blank_task", { id, title: title.trim() });
    else {
      const request = {
        id,
        source,
        from_commit: commit?.id ?? null,
        title: title.trim() || null,
        image: null,
        ...commands,
      };
      const { hidden, solution, notes } = await runJob(
        "new_task",
        { request },
        { topic: `new:${id}`, title: "Making the task" },
      );
      const split = commit
        ? [`Split into ${counted(hidden.length, "hidden file")} and a solution in ${counted(solution.length, "file")}`]
        : [];
      const said = [...split, ...notes].map(sentence).join(" ");
      if (said) toast(<Message text={said} />);
    }
    go({ screen: "author", task: id });
  };
  const deidentify = () => {
    closeDialog();
    go({ screen: "deid", source });
  };
  const choices = [
    ...sources.map(({ name }) => ({ id: name, label: name })),
    { id: BLANK, label: "An empty workspace" },
  ];

  return (
    <FormDialog
      title="New task"
      action="Create"
      canSubmit={!waiting && (title.trim() !== "" || !!commit)}
      onSubmit={create}
    >
      {commit && (
        <Banner tone="accent">
          <strong>{commit.subject}</strong> <code className="faint">{shortCommit(commit.id)}</code>
          <p className="soft">Its parent becomes the workspace, its tests are hidden, and the rest is the solution.</p>
        </Banner>
      )}
      <TextField
        label="Title"
        hint="For you and your team. The agent never sees it."
        placeholder={commit ? subject : "Acknowledge only after success"}
        autoFocus
        value={title}
        onChange={setTitle}
      />
      <div className="columns">
        <TextField mono label="Folder name" value={id} onChange={setId} />
        {!commit && <Select label="Start from" choices={choices} value={source} onChange={setSource} />}
      </div>
      {waiting && (
        <Banner
          tone="warn"
          action={
            <Button small onPress={deidentify}>
              De-identify
            </Button>
          }
        >
          De-identify {source} first. A task is made only from the rewritten code.
        </Banner>
      )}
    </FormDialog>
  );
}
