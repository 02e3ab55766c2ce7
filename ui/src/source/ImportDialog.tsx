import { ShieldCheck } from "lucide-react";
import { useState } from "react";
import { runJob, useJob } from "../api/jobs";
import { refresh, useRead } from "../api/queries";
import { FormDialog, openDialog } from "../components/Dialog";
import { LinesField, Select, TextField } from "../components/Fields";
import { JobProgress } from "../components/JobProgress";
import { Fold } from "../components/Layout";
import { PathField } from "../components/PathField";
import { useSettled } from "../lib/hooks";
import { fileName, slug } from "../lib/words";
import { go } from "../shell/route";
import { shortCommit } from "./sources";

export const openImport = (path = "", name?: string) => openDialog(<ImportDialog given={path} givenName={name} />);

const [NEWEST, UNCOMMITTED] = [":newest", ":uncommitted"];

function ImportDialog({ given, givenName }: { given: string; givenName?: string }) {
  const [path, setPath] = useState(given);
  const [typedName, setName] = useState(givenName);
  const [revision, setRevision] = useState(NEWEST);
  const [part, setPart] = useState({ folder: "", include: [] as string[], exclude: [] as string[] });
  const settled = useSettled(path.trim(), 300);
  const origin = useRead("inspect_origin", settled ? { path: settled } : null).data;
  const name = typedName ?? ((settled === path.trim() && origin?.name) || slug(fileName(path)));
  const job = useJob("import");

  const run = async () => {
    const rev = revision.startsWith(":") ? null : revision;
    const request = {
      ...part,
      path: path.trim(),
      name,
      rev,
      folder: part.folder || null,
      uncommitted: revision === UNCOMMITTED,
    };
    const source = await runJob("import_source", { request }, { topic: "import", title: `Importing ${name}` });
    void refresh("suggest_commits");
    go({ screen: "source", source: source.name });
  };
  const revisions = [
    { id: NEWEST, label: "The newest commit" },
    { id: UNCOMMITTED, label: "With uncommitted work" },
    ...(origin?.commits ?? []).map(({ id, subject, date }) => ({
      id,
      label: subject,
      hint: `${shortCommit(id)} · ${date}`,
    })),
  ];

  return (
    <FormDialog
      title="Import a repository"
      action="Import"
      canSubmit={path.trim() !== "" && name !== ""}
      onSubmit={run}
    >
      <PathField
        label="Repository, folder, archive or git URL"
        kinds={["folder", "file"]}
        autoFocus
        value={path}
        onChange={(typed) => {
          setPath(typed);
          setRevision(NEWEST);
        }}
      />
      <div className="columns">
        <TextField mono label="Name" value={name} onChange={setName} />
        {!!origin?.commits.length && (
          <Select label="Commit" choices={revisions} value={revision} onChange={setRevision} />
        )}
      </div>
      <Fold summary={<span className="label">Take only a part</span>}>
        <TextField
          mono
          label="Folder"
          hint="A part of a monorepo. It becomes the root."
          placeholder="services/billing"
          value={part.folder}
          onChange={(folder) => setPart({ ...part, folder })}
        />
        <div className="columns">
          <LinesField
            label="Include"
            placeholder="src/**"
            value={part.include}
            onChange={(include) => setPart({ ...part, include })}
          />
          <LinesField
            label="Exclude"
            placeholder="docs/**"
            value={part.exclude}
            onChange={(exclude) => setPart({ ...part, exclude })}
          />
        </div>
      </Fold>
      {job ? (
        <JobProgress job={job} />
      ) : (
        <p className="row top faint small">
          <ShieldCheck />
          The original and its name stay in the vault on this machine, outside the studio.
        </p>
      )}
    </FormDialog>
  );
}
