import { Check, CircleAlert, FolderInput, Minus, Sparkles } from "lucide-react";
import type { DoctorCheck } from "../api/generated";
import { useRead } from "../api/queries";
import { Glyph, type Look } from "../components/Badges";
import { Button, Link } from "../components/Button";
import { Section } from "../components/Layout";
import { Empty, Loaded } from "../components/States";
import { Message } from "../components/Text";
import { go } from "../shell/route";
import { openImport } from "../source/ImportDialog";
import { addExamples } from "./taskActions";

export function GettingStarted() {
  const actions = (
    <>
      <Button icon={FolderInput} onPress={() => openImport()}>
        Import a repository
      </Button>
      <Button icon={Sparkles} onPress={addExamples}>
        Add the examples
      </Button>
    </>
  );
  return (
    <div className="panes">
      <Empty icon={FolderInput} tone="accent" title="No tasks yet" actions={actions}>
        Drop a repository, a folder or an archive anywhere in this window. Or learn from a finished example first.
      </Empty>
      <aside className="pane evidence" aria-label="This machine">
        <div className="scroll pad">
          <Machine />
        </div>
      </aside>
    </div>
  );
}

export const READINESS: Record<DoctorCheck["state"], Look> = {
  ready: { label: "Ready", tone: "good", icon: Check },
  absent: { label: "Not found", tone: "plain", icon: Minus },
  broken: { label: "Broken", tone: "bad", icon: CircleAlert },
};

export const AREAS: Record<DoctorCheck["area"], string> = {
  sandbox: "Sandboxes",
  harness: "Harnesses",
  provider: "Providers",
  agent: "Agents",
};

/** Which sandboxes and agents were found. */
export function Machine() {
  const settings = <Link onPress={() => go({ screen: "settings" })}>Settings</Link>;
  return (
    <Section title="On this machine" actions={<span className="small">{settings}</span>}>
      <Loaded query={useRead("doctor", {})}>
        {({ checks }) => (
          <ul className="stack tight">
            {Object.entries(AREAS).map(([area, title]) => {
              const all = checks.filter((it) => it.area === area);
              const named = (state: DoctorCheck["state"]) => all.filter((it) => it.state === state);
              const [ready, [broken]] = [named("ready"), named("broken")];
              return (
                <li key={area} className="row top">
                  <Glyph look={READINESS[ready.length > 0 ? "ready" : broken ? "broken" : "absent"]} />
                  <span className="grow">
                    {title}
                    {broken && (
                      <p className="faint small prose">
                        <Message text={`${broken.name}: ${broken.mend ?? broken.detail}`} />
                      </p>
                    )}
                  </span>
                  <span className="faint end clip">{ready.map(({ name }) => name).join(", ") || "none yet"}</span>
                </li>
              );
            })}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
