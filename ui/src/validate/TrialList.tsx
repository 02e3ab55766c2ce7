import { FlaskConical, Unplug } from "lucide-react";
import type { Settings, TrialRow } from "../api/generated";
import { useRead } from "../api/queries";
import { Badge, Glyph, type Look, OUTCOMES, ScriptedBadge } from "../components/Badges";
import { Spinner } from "../components/Button";
import { Section } from "../components/Layout";
import { Message } from "../components/Text";
import { ago, capitalised } from "../lib/words";
import { SCRIPTED } from "../settings/document";
import { go } from "../shell/route";

export function lookOf({ kind, state, outcome }: TrialRow): Look {
  if (state === "interrupted") return { label: "Interrupted", tone: "plain", icon: Unplug };
  if (kind === "try") return { label: "Not graded", tone: "plain", icon: FlaskConical };
  return OUTCOMES[outcome ?? "no-verdict"];
}

/** Why a run does not count, or needs a second look. */
export function Caveats({ row: { kind, state, flagged }, scripted }: { row: TrialRow; scripted: boolean }) {
  return (
    <>
      {scripted && <ScriptedBadge />}
      {kind === "hinted" && <Badge tone="info">Hinted</Badge>}
      {state === "stale" && <Badge tone="warn">Stale</Badge>}
      {flagged && <Badge tone="bad">Flagged</Badge>}
    </>
  );
}

export function TrialList({ id, settings }: { id: string; settings: Settings }) {
  const rows = useRead("trial_list", { id }).data ?? [];
  if (rows.length === 0) return null;
  return (
    <Section title="Trials" note={rows.length}>
      <div className="card rows pick">
        {rows.map((row) => (
          <button
            key={row.dir}
            type="button"
            className="row top"
            onClick={() => go({ screen: "trial", task: id, dir: row.dir })}
          >
            {row.state === "running" ? <Spinner /> : <Glyph look={lookOf(row)} />}
            <span className="grow">
              <span className="row">
                <strong className="clip">{row.agent}</strong>
                <Caveats row={row} scripted={settings.agents[row.agent]?.provider === SCRIPTED} />
              </span>
              <span className="reason faint small">
                {row.state !== "running" && `${capitalised(ago(new Date(row.started)))} · `}
                {row.state === "running" ? "Running. Open it to watch." : <Message text={capitalised(row.reason)} />}
              </span>
            </span>
          </button>
        ))}
      </div>
    </Section>
  );
}
