import { Pencil, Plus, Trash2 } from "lucide-react";
import { useDraft } from "../api/autosave";
import type { JudgeSettings, Settings as Studio, Validation } from "../api/generated";
import { reporting, useRead } from "../api/queries";
import { ScriptedBadge } from "../components/Badges";
import { Button, IconButton } from "../components/Button";
import { NumberField, Select, Switch, TextField } from "../components/Fields";
import { Scroll, Section } from "../components/Layout";
import { Banner, Loaded } from "../components/States";
import { toast } from "../components/Toasts";
import { useCommands } from "../shell/commands";
import { Header } from "../shell/Header";
import { openAgent, useProviderChoices } from "./AgentDialog";
import { describe, editSettings, SANDBOXES, SCRIPTED, studioDocument, without } from "./document";
import { MachinePane } from "./MachinePane";
import { Prices } from "./Prices";
import { openProvider, Providers } from "./Providers";

export default function Settings() {
  const settings = useRead("settings", {});
  const hasProvider = useRead("providers", {}).data?.some(({ name }) => name !== SCRIPTED);
  const addProvider = { title: "Add a provider", icon: Plus, run: () => openProvider() };
  const addAgent = { title: "Add an agent", icon: Plus, run: () => openAgent() };
  useCommands(
    "Settings",
    [addProvider, addAgent].map((it) => ({ ...it, title: `${it.title}…` })),
  );
  return (
    <>
      <Header title="Settings" step={hasProvider ? addAgent : addProvider} />
      <div className="panes">
        <Scroll label="Settings">
          <div className="page">
            <Providers />
            <Loaded query={settings}>{(it) => <StudioSettings onDisk={it} />}</Loaded>
            <Prices />
          </div>
        </Scroll>
        <MachinePane />
      </div>
    </>
  );
}

function StudioSettings({ onDisk }: { onDisk: Studio }) {
  const [settings, setSettings] = useDraft(studioDocument, onDisk);
  return (
    <>
      <Agents agents={settings.agents} onChange={(agents) => setSettings({ ...settings, agents })} />
      <Judge judge={settings.judge} onChange={(judge) => setSettings({ ...settings, judge })} />
      <Rules
        validation={settings.validation}
        onChange={(changed) => setSettings({ ...settings, validation: { ...settings.validation, ...changed } })}
      />
    </>
  );
}

function Agents({ agents, onChange }: { agents: Studio["agents"]; onChange: (agents: Studio["agents"]) => void }) {
  const remove = reporting(async (name: string) =>
    toast(`Removed ${name}`, { undo: await editSettings((it) => ({ agents: without(it.agents, name) })) }),
  );
  const add = (
    <Button small icon={Plus} aria-label="Add an agent" onPress={() => openAgent()}>
      Add
    </Button>
  );
  return (
    <Section title="Agents" note="those that are on decide whether a task is hard" actions={add}>
      {Object.keys(agents).length === 0 ? (
        <Banner tone="plain">None yet. An agent is a harness, such as Claude Code or Codex, with a model.</Banner>
      ) : (
        <ul className="card rows">
          {Object.entries(agents).map(([name, agent]) => (
            <li key={name} className="row">
              <Switch
                isSelected={agent.enabled !== false}
                onChange={(on) => onChange({ ...agents, [name]: { ...agent, enabled: on ? null : false } })}
              >
                <strong>{name}</strong>
              </Switch>
              {agent.provider === SCRIPTED && <ScriptedBadge />}
              <span className="grow clip faint small">{describe(agent)}</span>
              <IconButton small icon={Pencil} label={`Edit ${name}`} onPress={() => openAgent(name, agent)} />
              <IconButton small icon={Trash2} label={`Remove ${name}`} onPress={() => remove(name)} />
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

const NO_JUDGE = "/";

function Judge({ judge, onChange }: { judge: JudgeSettings | null; onChange: (judge: JudgeSettings | null) => void }) {
  const providers = [{ id: NO_JUDGE, label: "No judge" }, ...useProviderChoices()];
  const choose = (provider: string) =>
    onChange(provider === NO_JUDGE ? null : { model: "", effort: null, votes: null, panel: [], ...judge, provider });
  return (
    <Section
      title="Judge"
      note="decides the criteria that have no check"
      actions={judge?.provider === SCRIPTED && <ScriptedBadge />}
    >
      <div className="card pad stack">
        <div className="columns">
          <Select label="Provider" choices={providers} value={judge?.provider ?? NO_JUDGE} onChange={choose} />
          <TextField
            mono
            label="Model"
            isDisabled={!judge}
            value={judge?.model ?? ""}
            onChange={(model) => judge && onChange({ ...judge, model })}
          />
          <NumberField
            label="Votes on each criterion"
            minValue={1}
            step={1}
            isDisabled={!judge}
            value={judge?.votes ?? 1}
            onChange={(votes) => judge && onChange({ ...judge, votes: votes || null })}
          />
        </div>
        {!!judge?.panel.length && (
          <p className="faint small">Also on the panel: {judge.panel.map(({ model }) => model).join(", ")}.</p>
        )}
      </div>
    </Section>
  );
}

const HARD_WHEN = [
  { id: "all", label: "Every agent stays under it" },
  { id: "any", label: "Any agent stays under it" },
] as const;

function Rules({ validation, onChange }: { validation: Validation; onChange: (changed: Partial<Validation>) => void }) {
  const number = (key: "trials" | "max_pass_rate" | "budget_usd" | "agent_timeout_seconds", scale = 1) => ({
    value: validation[key] / scale,
    onChange: (typed: number) =>
      Number.isNaN(typed) || onChange({ [key]: scale === 1 ? typed : Math.round(typed * scale) }),
  });
  const sandboxes = [{ id: "default", label: "The best on this machine" } as const, ...SANDBOXES];
  return (
    <Section title="Validation">
      <div className="card pad stack">
        <div className="columns">
          <NumberField label="Trials for each agent" minValue={1} step={1} {...number("trials")} />
          <NumberField
            label="Highest pass rate"
            minValue={0}
            maxValue={1}
            formatOptions={{ style: "percent" }}
            {...number("max_pass_rate")}
          />
          <Select
            label="Hard when"
            choices={HARD_WHEN}
            value={validation.hard_when}
            onChange={(hard_when) => onChange({ hard_when })}
          />
        </div>
        <div className="columns">
          <NumberField
            label="Spending cap for a run"
            minValue={0}
            formatOptions={{ style: "currency", currency: "USD" }}
            {...number("budget_usd")}
          />
          <NumberField
            label="Minutes for a trial"
            minValue={0}
            formatOptions={{ maximumFractionDigits: 1 }}
            {...number("agent_timeout_seconds", 60)}
          />
          <Select
            label="Sandbox"
            choices={sandboxes}
            value={validation.sandbox ?? "default"}
            onChange={(it) => onChange({ sandbox: it === "default" ? null : it })}
          />
        </div>
      </div>
    </Section>
  );
}
