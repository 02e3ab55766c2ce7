import { FolderOutput, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import type { SourceDetail } from "../api/generated";
import { runJob } from "../api/jobs";
import { change } from "../api/queries";
import { Link } from "../components/Button";
import { FormDialog, openDialog } from "../components/Dialog";
import { TextField } from "../components/Fields";
import { Facts, Fold, Meter, Scroll, Section, Stat } from "../components/Layout";
import { Menu } from "../components/Menu";
import { askForPath } from "../components/PathField";
import { Banner } from "../components/States";
import { Sentence } from "../components/Text";
import { toast } from "../components/Toasts";
import { counted, figure, size } from "../lib/words";
import { useCommands } from "../shell/commands";
import { go } from "../shell/route";
import { openImport } from "./ImportDialog";
import { shortCommit } from "./sources";

export function About({ source }: { source: SourceDetail }) {
  const { name, location, commit, survey, left_out, left_out_count, warnings, recipe, tasks } = source;
  const commands = [
    { title: "Import again, at another commit…", icon: RefreshCw, run: () => openImport(location, name) },
    { title: "Write the de-identified code to a folder…", icon: FolderOutput, run: () => checkOut(name) },
    { title: "Forget this source…", icon: Trash2, run: () => openDialog(<Forget source={source} />) },
  ];
  useCommands("Source", commands);
  const most = Math.max(1, ...survey.languages.map(({ lines }) => lines));
  const reasons = [...new Set(left_out.map(({ reason }) => reason))];
  return (
    <Scroll label="Facts">
      <div className="pad stack roomy">
        <Section title={name} actions={<Menu label="More for this source" commands={commands} />}>
          <div className="columns">
            <Stat label="files">{figure(survey.files)}</Stat>
            <Stat label="lines of code">{figure(survey.lines_of_code)}</Stat>
            <Stat label="complexity">{survey.complexity}</Stat>
          </div>
          <Facts
            facts={{
              From: location,
              Commit: commit && `${shortCommit(commit)}${source.uncommitted ? ", with uncommitted work" : ""}`,
              Folder: source.selection.folder,
              Size: size(survey.bytes),
              People: source.people ? `${figure(source.people)} in its history` : null,
              Tests: recipe?.runner,
            }}
          />
        </Section>
        {warnings.map((warning) => (
          <Banner key={warning} tone="warn">
            <Sentence text={warning} />
          </Banner>
        ))}
        <Section title="Languages" note="lines">
          {survey.languages.slice(0, 6).map((language) => (
            <div key={language.name} className="language small">
              <span className="clip">{language.name}</span>
              <Meter share={language.lines / most} />
              <span className="faint number">{figure(language.lines)}</span>
            </div>
          ))}
        </Section>
        <Section
          title="Left out"
          note={left_out_count > left_out.length && `the first ${left_out.length} of ${figure(left_out_count)}`}
        >
          {left_out_count === 0 && <p className="faint">Nothing.</p>}
          {reasons.map((reason) => (
            <LeftOut
              key={reason}
              reason={reason}
              paths={left_out.filter((it) => it.reason === reason).map((it) => it.path)}
            />
          ))}
        </Section>
        {tasks.length > 0 && (
          <Section title="Tasks made from it">
            {tasks.map((task) => (
              <Link key={task} onPress={() => go({ screen: "author", task })}>
                {task}
              </Link>
            ))}
          </Section>
        )}
      </div>
    </Scroll>
  );
}

function LeftOut({ reason, paths }: { reason: string; paths: string[] }) {
  const summary = (
    <>
      <span className="grow soft">
        <Sentence text={reason} />
      </span>
      <span className="faint number">{figure(paths.length)}</span>
    </>
  );
  return (
    <Fold summary={summary}>
      <pre className="output">{paths.join("\n")}</pre>
    </Fold>
  );
}

function checkOut(name: string) {
  askForPath({
    title: "Write the de-identified code",
    label: "A new or empty folder",
    action: "Write",
    onAnswer: async (dir) => {
      const { files } = await runJob(
        "checkout",
        { name, dir, original: false },
        { topic: "checkout", title: `Writing ${name}` },
      );
      toast(`Wrote ${counted(files, "file")} to ${dir}`);
    },
  });
}

function Forget({ source: { name, tasks } }: { source: SourceDetail }) {
  const [typed, setTyped] = useState("");
  const forget = async () => {
    await change("forget_source", { name });
    go({ screen: "library" });
    toast(`Forgot ${name}`);
  };
  return (
    <FormDialog title={`Forget ${name}`} action="Forget it" canSubmit={typed === name} onSubmit={forget}>
      <Banner tone="warn">
        Its originals and its name map are deleted, and this cannot be undone. The leak gate will no longer know its
        names.
        {tasks.length > 0 && ` The ${counted(tasks.length, "task")} made from it will stay.`}
      </Banner>
      <TextField mono label={`Type “${name}” to go on`} autoFocus value={typed} onChange={setTyped} />
    </FormDialog>
  );
}
