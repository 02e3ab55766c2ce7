/** The last word before money is spent or anything leaves the machine. */

import { ArrowUpRight, ShieldCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Settings, ValidationPlan } from "../api/generated";
import { runJob } from "../api/jobs";
import { reporting, useRead } from "../api/queries";
import { ScriptedBadge } from "../components/Badges";
import { FormDialog, openDialog } from "../components/Dialog";
import { Checkbox, NumberField, Select, TextField } from "../components/Fields";
import { Section, Stat } from "../components/Layout";
import { Banner, ErrorNote } from "../components/States";
import { Sentence } from "../components/Text";
import { toast } from "../components/Toasts";
import { useSettled } from "../lib/hooks";
import { counted, dollars, figure } from "../lib/words";
import { openAgent } from "../settings/AgentDialog";
import { describe, SANDBOXES, SCRIPTED } from "../settings/document";
import { go } from "../shell/route";
import { aboutRun, requestFor, start, topicOf } from "./runs";

export const openStart = (ids: string[], fresh = false) =>
  openDialog(<WithSettings>{(settings) => <Start ids={ids} fresh={fresh} settings={settings} />}</WithSettings>);

export const openTry = (id: string, hinted: boolean) =>
  openDialog(<WithSettings>{(settings) => <Try id={id} hinted={hinted} settings={settings} />}</WithSettings>);

export const openHarbor = (ids: string[]) => openDialog(<OnHarbor ids={ids} />);

function WithSettings({ children }: { children: (settings: Settings) => ReactNode }) {
  const settings = useRead("settings", {}).data;
  return settings && children(settings);
}

function Start({ ids, fresh, settings }: { ids: string[]; fresh: boolean; settings: Settings }) {
  const agents = Object.entries(settings.agents);
  const enabled = agents.flatMap(([name, agent]) => (agent.enabled === false ? [] : [name]));
  const [chosen, setChosen] = useState(fresh ? [] : enabled);
  const [trials, setTrials] = useState(settings.validation.trials);
  const [sandbox, setSandbox] = useState(settings.validation.sandbox);
  // Agents that are asked for by name run their full count. Left unnamed, they stop once the verdict is settled.
  const usual = chosen.length === enabled.length && enabled.every((name) => chosen.includes(name));
  const request = requestFor(ids, {
    agents: usual ? [] : chosen,
    trials,
    sandbox,
    fresh,
    controls_only: chosen.length === 0,
  });
  const { data: plan, error, isPlaceholderData } = useRead("validation_plan", { request }, { keep: true });
  const toRun = (name: string) =>
    plan?.tasks.flatMap((task) => task.agents).reduce((sum, it) => sum + (it.agent === name ? it.to_run : 0), 0) ?? 0;

  return (
    <FormDialog
      title={ids.length === 1 ? "Validate this task" : `Validate ${counted(plan?.tasks.length ?? ids.length, "task")}`}
      action={chosen.length ? "Start" : "Run the controls"}
      canSubmit={plan !== undefined && !error && !isPlaceholderData}
      onSubmit={() => void start(request)}
    >
      {agents.length > 0 && (
        <ul className="card rows">
          {agents.map(([name, agent]) => (
            <li key={name} className="row">
              <Checkbox
                isSelected={chosen.includes(name)}
                onChange={(on) => setChosen(on ? [...chosen, name] : chosen.filter((it) => it !== name))}
              >
                <strong>{name}</strong>
              </Checkbox>
              {agent.provider === SCRIPTED && <ScriptedBadge />}
              <span className="grow clip faint small">{describe(agent)}</span>
              {chosen.includes(name) && <span className="soft small number">{toRun(name)} to run</span>}
            </li>
          ))}
        </ul>
      )}
      <div className="columns">
        <NumberField
          label="Trials for each agent"
          minValue={1}
          step={1}
          isDisabled={chosen.length === 0}
          value={trials}
          onChange={(typed) => setTrials(typed || 1)}
        />
        <Select label="Sandbox" choices={SANDBOXES} value={sandbox ?? plan?.sandbox ?? null} onChange={setSandbox} />
      </div>
      {error ? (
        <ErrorNote error={error} />
      ) : (
        plan && <Plan plan={plan} total={chosen.reduce((sum, name) => sum + toRun(name), 0)} />
      )}
    </FormDialog>
  );
}

function Plan({ plan: { tasks, estimate_usd, budget_usd, leaves }, total }: { plan: ValidationPlan; total: number }) {
  const blocked = tasks.filter((task) => task.blocked);
  return (
    <>
      {blocked[0] && (
        <Banner tone="warn">
          No agent will run on {blocked.map(({ id }) => id).join(", ")}. <Sentence text={blocked[0].blocked ?? ""} />
        </Banner>
      )}
      <div className="card pad columns">
        <Stat label="trials, at most">{figure(total)}</Stat>
        <Stat label="estimated cost">{dollars(estimate_usd)}</Stat>
        <Stat label="spending cap">{dollars(budget_usd)}</Stat>
      </div>
      <Leaves leaves={leaves} />
    </>
  );
}

function Leaves({ leaves }: { leaves: string[] }) {
  return (
    <Section title="What leaves this machine">
      {leaves.length === 0 && (
        <p className="row soft">
          <ShieldCheck data-tone="good" /> Nothing.
        </p>
      )}
      {leaves.map((text) => (
        <p key={text} className="row top soft">
          <ArrowUpRight className="faint" />
          <span className="grow">
            <Sentence text={text} />
          </span>
        </p>
      ))}
    </Section>
  );
}

function Try({ id, hinted, settings }: { id: string; hinted: boolean; settings: Settings }) {
  const choices = Object.entries(settings.agents).map(([name, agent]) => ({
    id: name,
    label: name,
    hint: describe(agent),
  }));
  const [agent, setAgent] = useState(choices[0]?.id ?? null);
  const [hint, setHint] = useState("");
  const plan = useRead(
    "validation_plan",
    agent ? { request: requestFor([id], { agents: [agent], trials: 1 }) } : null,
  ).data;
  const title = hinted ? "Run an agent with a hint" : "Try an agent";
  const run = reporting(async () => {
    const about = { topic: topicOf(id), title: `Running ${agent} on ${id}` };
    const { dir } = await (hinted
      ? runJob("hinted_run", { id, agent, hint }, about)
      : runJob("try_task", { id, agent }, about));
    toast(`${agent} has finished`, { action: { label: "Read it", run: () => go({ screen: "trial", task: id, dir }) } });
  });
  if (!agent) {
    return (
      <FormDialog title={title} action="Add an agent" onSubmit={() => openAgent()}>
        <p className="soft">No agent is set up yet.</p>
      </FormDialog>
    );
  }
  return (
    <FormDialog title={title} action="Start" canSubmit={!hinted || hint.trim() !== ""} onSubmit={() => void run()}>
      <p className="soft">
        {hinted
          ? "If a small hint makes it pass, the task is hard and not impossible."
          : "One ungraded run, to find a failure worth writing a task around."}{" "}
        It never counts towards the verdict, and spends at most {dollars(settings.validation.budget_usd)}.
      </p>
      <Select label="Agent" choices={choices} value={agent} onChange={setAgent} />
      {hinted && (
        <TextField autoFocus rows={2} label="Hint" hint="It is added to the prompt." value={hint} onChange={setHint} />
      )}
      {plan && <Leaves leaves={plan.leaves} />}
    </FormDialog>
  );
}

function OnHarbor({ ids }: { ids: string[] }) {
  const [typed, setTyped] = useState("docker");
  const environment = useSettled(typed.trim());
  const { data: plan, error } = useRead("harbor_plan", environment ? { ids, agents: [], environment } : null, {
    keep: true,
  });
  const run = reporting(() => runJob("validate_on_harbor", { request: requestFor(ids), environment }, aboutRun(ids)));
  return (
    <FormDialog
      title="Run the trials on Harbor"
      action="Start"
      canSubmit={!error && plan?.environment === typed.trim()}
      onSubmit={() => void run()}
    >
      <TextField
        mono
        autoFocus
        label="Harbor's environment"
        hint="Such as docker, podman, modal or daytona. The controls still run here."
        value={typed}
        onChange={setTyped}
      />
      {error ? <ErrorNote error={error} /> : plan && <Leaves leaves={plan.leaves} />}
    </FormDialog>
  );
}
