import "./welcome.css";
import { Database, EyeOff, FlaskConical, FolderOpen, FolderPlus, PackageCheck, PenLine } from "lucide-react";
import { useState } from "react";
import icon from "../../../src-tauri/icons/icon.svg";
import type { WindowSession } from "../api/generated";
import { reporting } from "../api/queries";
import { Button } from "../components/Button";
import { Section } from "../components/Layout";
import { ErrorNote } from "../components/States";
import { useCommands } from "../shell/commands";
import { DropTarget } from "../shell/DropTarget";
import { openStudio } from "../shell/session";
import { openStudioDialog, useRecentStudios, useStudioCommands } from "./studios";

const STAGES = [
  { icon: Database, name: "Import", text: "Your code goes into a vault on this machine." },
  { icon: EyeOff, name: "De-identify", text: "Names and secrets go. The tests still pass." },
  { icon: PenLine, name: "Author", text: "A short request, hidden tests and a rubric." },
  { icon: FlaskConical, name: "Validate", text: "Show that it is fair, then that it is hard." },
  { icon: PackageCheck, name: "Export", text: "A Harbor task, with its receipt." },
];

export function Welcome({ session }: { session: WindowSession }) {
  const [starting, setStarting] = useState(false);
  const recent = useRecentStudios();
  useCommands("Studio", useStudioCommands());
  const start = reporting(async () => {
    setStarting(true);
    await openStudio(null, { create: true, examples: true }).finally(() => setStarting(false));
  });
  return (
    <main className="welcome">
      <header className="stack tight">
        <img src={icon} alt="" width={56} height={56} />
        <h1>Taskwright</h1>
        <p className="soft">
          Turn a private repository into benchmark tasks for coding agents, with the evidence that nothing of your
          company is in them, that they are fair, and that frontier models fail them.
        </p>
      </header>
      <ol className="card columns">
        {STAGES.map(({ icon: Icon, name, text }) => (
          <li key={name} className="stack tight">
            <Icon data-tone="accent" />
            <strong>{name}</strong>
            <span className="faint small">{text}</span>
          </li>
        ))}
      </ol>
      {session.error && <ErrorNote error={session.error} />}
      <div className="row">
        <Button variant="primary" autoFocus isPending={starting} onPress={start}>
          Start with the examples
        </Button>
        <Button icon={FolderPlus} onPress={() => openStudioDialog(true)}>
          New studio…
        </Button>
        <Button icon={FolderOpen} onPress={() => openStudioDialog(false)}>
          Open a studio…
        </Button>
      </div>
      {recent.length > 0 && (
        <Section title="Recent studios">
          <div className="card rows pick">
            {recent.slice(0, 4).map(({ title, detail, run }) => (
              <button key={detail} type="button" className="row" onClick={run}>
                <strong className="fixed">{title}</strong>
                <span className="faint clip">{detail}</span>
              </button>
            ))}
          </div>
        </Section>
      )}
      <p className="faint small">
        No account and no telemetry. Only agents and the judge need a key. Version {session.version}.
      </p>
      <DropTarget title="Drop to open" hint="A studio's folder." onDrop={reporting((path) => openStudio(path))} />
    </main>
  );
}
