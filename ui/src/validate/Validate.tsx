import "./validate.css";
import {
  CircleCheck,
  Cloud,
  FlaskConical,
  History,
  Lightbulb,
  Play,
  RefreshCw,
  Scale,
  Square,
  Upload,
} from "lucide-react";
import type { Settings, TaskStatus } from "../api/generated";
import { cancelJob, runJob, useJob } from "../api/jobs";
import { reporting, useRead } from "../api/queries";
import { useTaskRows } from "../api/rows";
import { reasonFor, ScriptedBadge, VERDICTS } from "../components/Badges";
import { Button } from "../components/Button";
import { openDialog } from "../components/Dialog";
import { Findings } from "../components/Findings";
import { JobProgress } from "../components/JobProgress";
import { Scroll, Section } from "../components/Layout";
import { Menu } from "../components/Menu";
import { askForPath } from "../components/PathField";
import { Banner, Loaded } from "../components/States";
import { Sentence } from "../components/Text";
import { toast } from "../components/Toasts";
import { counted, sentence } from "../lib/words";
import { JudgeDialog } from "../settings/JudgeDialog";
import { useCommands } from "../shell/commands";
import { useNextStep } from "../shell/nextStep";
import { go } from "../shell/route";
import { judgedTrials } from "../trial/BlindLabels";
import { Calibration } from "./Calibration";
import { Controls } from "./Controls";
import { Matrix } from "./Matrix";
import { requestFor, start, topicOf } from "./runs";
import { openHarbor, openStart, openTry } from "./StartDialog";
import { Tallies } from "./Tallies";
import { TrialList } from "./TrialList";

export default function Validate({ task }: { task: string }) {
  const status = useRead("task_status", { id: task });
  const settings = useRead("settings", {});
  return (
    <Loaded query={settings}>
      {(set) => <Loaded query={status}>{(it) => <Evidence status={it} settings={set} />}</Loaded>}
    </Loaded>
  );
}

function attachJob() {
  askForPath({
    title: "Attach a Harbor job",
    label: "The job's folder",
    hint: "Its trials of exported tasks join the evidence here.",
    action: "Attach",
    onAnswer: async (path) => {
      const { trials, skipped } = await runJob(
        "attach_harbor_job",
        { path },
        { topic: "attach", title: "Attaching a job" },
      );
      toast(
        `Attached ${counted(trials.length, "trial")}${skipped[0] ? `, and skipped ${skipped.length}: ${skipped[0].reason}` : ""}`,
      );
    },
  });
}

function regrade(id: string, { judge }: Settings) {
  const run = reporting(() => runJob("regrade", { ids: [id] }, { topic: topicOf(id), title: `Grading ${id} again` }));
  const sends = "the prompt, transcript, diff and reply of each trial whose criteria changed";
  if (judge) openDialog(<JudgeDialog title="Grade the stored trials again" sends={sends} onAsk={() => void run()} />);
  else void run();
}

function Evidence({ status, settings }: { status: TaskStatus; settings: Settings }) {
  const { id, verdict, findings, controls, trials, agents, stale } = status;
  const job = useJob(topicOf(id));
  const row = useTaskRows().data?.find((it) => it.id === id);
  const hasAgents = Object.keys(settings.agents).length > 0;
  // Only a judge or an agent can cost money, so without either there is nothing to confirm.
  const run = (fresh: boolean) => () =>
    hasAgents || settings.judge ? openStart([id], fresh) : start(requestFor([id], { fresh }));
  const validate = { title: hasAgents ? "Start…" : "Run the controls", icon: Play, run: run(false) };
  const toExport = { title: "Export", run: () => go({ screen: "export", task: id }) };
  const due = !controls || row?.next === "validate";
  useNextStep(
    job
      ? { ...validate, title: "Running", pending: true }
      : row?.next === "mend"
        ? undefined
        : due
          ? validate
          : row?.next === "add-agent"
            ? toExport
            : undefined,
  );

  const more = [
    { title: "Run the controls afresh", icon: RefreshCw, disabled: !!job, run: run(true) },
    {
      title: "Grade the stored trials again…",
      icon: Scale,
      disabled: !!job || trials.length === 0,
      run: () => regrade(id, settings),
    },
    { title: "Try an agent, ungraded…", icon: FlaskConical, disabled: !!job, run: () => openTry(id, false) },
    { title: "Run an agent with a hint…", icon: Lightbulb, disabled: !!job, run: () => openTry(id, true) },
    { title: "Run the trials on Harbor…", icon: Cloud, disabled: !!job || !hasAgents, run: () => openHarbor([id]) },
    { title: "Attach a Harbor job…", icon: Upload, run: attachJob },
  ];
  useCommands("Validate", [
    { ...validate, title: "Validate this task…", shortcut: "mod+r", disabled: !!job },
    { title: "Cancel the run", icon: Square, shortcut: "mod+.", disabled: !job, run: () => job && cancelJob(job.id) },
    ...more,
  ]);
  const [judged] = judgedTrials(trials);
  const { label, tone, icon: Icon } = VERDICTS[verdict];

  return (
    <div className="panes">
      <Scroll label="Evidence">
        <div className="page">
          <div className="verdict row top" data-tone={tone}>
            <Icon />
            <div className="grow" role="status">
              <div className="row">
                <h2 className="headline">{label}</h2>
                {agents.some((it) => it.scripted) && <ScriptedBadge />}
              </div>
              <p className="soft prose">
                <Sentence text={reasonFor(status)} />
              </p>
            </div>
            {!due && !job && (
              <Button icon={Play} onPress={validate.run}>
                Run again
              </Button>
            )}
            <Menu label="More ways to run" commands={more} />
          </div>
          {job && <JobProgress job={job} />}
          {!job && row?.running && (
            <Banner tone="info">
              A run that was started elsewhere is under way. Its trials show here as they end.
            </Banner>
          )}
          {!job && stale.length > 0 && (
            <Banner tone="warn" icon={History}>
              {stale.map(sentence).join(" ")}
            </Banner>
          )}
          <Controls id={id} controls={controls} />
          <Tallies tallies={agents} settings={settings} />
          {trials.length > 0 && <Matrix id={id} trials={trials} />}
          {judged && <Calibration id={id} first={judged} />}
        </div>
      </Scroll>
      <aside className="pane evidence" aria-label="Findings and trials">
        <Scroll label="Findings and trials, in detail">
          <div className="pad stack roomy">
            <Section title="Findings" note={findings.length > 0 && findings.length}>
              {findings.length > 0 ? (
                <Findings task={id} findings={findings} />
              ) : (
                <p className="row soft">
                  <CircleCheck data-tone="good" /> {controls ? "None." : "None so far."}
                </p>
              )}
            </Section>
            <TrialList id={id} settings={settings} />
          </div>
        </Scroll>
      </aside>
    </div>
  );
}
