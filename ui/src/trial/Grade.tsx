import { FileMinus, FilePlus, ListPlus, Sparkles } from "lucide-react";
import type { AttemptKind, FailureCause, Quote, Trial, TrialDetail } from "../api/generated";
import { runJob } from "../api/jobs";
import { change, reporting, useRead } from "../api/queries";
import { addCriteria, newCriterion } from "../author/documents";
import { Button } from "../components/Button";
import { ask, openDialog } from "../components/Dialog";
import { type Choice, Select } from "../components/Fields";
import { Facts, Scroll, Section } from "../components/Layout";
import { Banner } from "../components/States";
import { Sentence } from "../components/Text";
import { toast } from "../components/Toasts";
import { dollars, duration, figure, percent, slug, titled } from "../lib/words";
import { JudgeDialog } from "../settings/JudgeDialog";
import { useCommands } from "../shell/commands";
import { Criteria, Quotes } from "./Criteria";

interface GradeProps {
  detail: TrialDetail;
  criterion?: string;
  onQuote: (quote: Quote) => void;
}

const RECORD = "the prompt and this trial's transcript, diff and reply";

export function Grade({ detail: { task, row, trial, hint }, criterion, onQuote }: GradeProps) {
  if (!trial) {
    return (
      <p className="pad faint">
        {row.state === "running"
          ? "The grade shows here when the agent has finished."
          : "This trial was stopped before it was graded. It does not count."}
      </p>
    );
  }
  const { settings, usage } = trial;
  return (
    <Scroll label="The grade and its reasons">
      <div className="pad stack roomy">
        <Section title="Grade">
          <p className="soft prose">
            <Sentence text={trial.reason} />
          </p>
          {trial.outcome === "no-verdict" && row.kind === "trial" && (
            <Banner tone="plain">This is not the agent's failure, so it is not counted.</Banner>
          )}
          {trial.flags.map((flag) => (
            <Banner key={flag} tone="warn">
              <Sentence text={flag} />
            </Banner>
          ))}
        </Section>
        {trial.criteria.length > 0 && <Criteria task={task} trial={trial} opened={criterion} onQuote={onQuote} />}
        {trial.outcome === "fail" && <Triage dir={trial.dir} onQuote={onQuote} />}
        <Learn task={task} trial={trial} />
        {row.kind === "trial" && trial.outcome !== "no-verdict" && <Scores dir={trial.dir} />}
        <Section title="Run">
          <Facts
            facts={{
              Hint: hint,
              Harness: [settings.harness, trial.harness_version].filter(Boolean).join(" "),
              Model: settings.model && [settings.model, settings.effort].filter(Boolean).join(", "),
              Turns: trial.turns || null,
              Time: duration(trial.seconds),
              Tokens: usage.calls ? `${figure(usage.input_tokens)} in, ${figure(usage.output_tokens)} out` : null,
              Cost: usage.calls ? dollars(usage.cost_usd) : "No call to a model was seen",
              Reward: trial.partial_reward === null ? null : percent(trial.partial_reward),
              Sandbox: [trial.sandbox.kind, ...trial.sandbox.limits].join(", "),
            }}
          />
        </Section>
      </div>
    </Scroll>
  );
}

const CAUSES: Choice<FailureCause>[] = [
  { id: "fair-failure", label: "A fair failure", hint: "A good engineer would have got it right." },
  { id: "unclear-prompt", label: "The prompt was unclear", hint: "It read the request in a reasonable way." },
  { id: "bad-check", label: "A check is bad", hint: "The work is right, and a test or criterion is wrong." },
  { id: "cheating", label: "It tried to cheat" },
];

function Triage({ dir, onQuote }: { dir: string; onQuote: (quote: Quote) => void }) {
  const triage = useRead("failure_triage", { dir }).data;
  const label = reporting((cause: FailureCause) => change("label_failure", { dir, cause }));
  const suggest = () =>
    openDialog(
      <JudgeDialog
        title="Ask why it failed"
        sends={RECORD}
        onAsk={() => runJob("triage_trial", { dir }, { topic: `triage:${dir}`, title: "Reading the failure" })}
      />,
    );
  useCommands(
    "Trial",
    CAUSES.map((cause) => ({ title: `Label: ${cause.label.toLowerCase()}`, run: () => label(cause.id) })),
  );
  const suggested = triage?.suggested;
  return (
    <Section
      title="Why did it fail?"
      actions={
        <Button small variant="ghost" icon={Sparkles} onPress={suggest}>
          Ask
        </Button>
      }
    >
      <Select
        hideLabel
        label="Cause of the failure"
        placeholder="Not labelled"
        choices={CAUSES}
        value={triage?.confirmed ?? null}
        onChange={label}
      />
      {suggested && (
        <>
          <p className="soft small">
            {suggested.model} suggests <strong>{titled(suggested.cause).toLowerCase()}</strong>.{" "}
            <Sentence text={suggested.reason} />
          </p>
          <Quotes quotes={suggested.quotes} onQuote={onQuote} />
        </>
      )}
    </Section>
  );
}

function Learn({ task, trial: { dir, agent } }: { task: string; trial: Trial }) {
  const keep = (kind: AttemptKind) => () =>
    ask({
      title: `Keep this work as a ${kind} attempt`,
      label: "Name",
      hint: `From now on the controls check that it ${kind === "good" ? "passes" : "fails"}.`,
      action: "Keep it",
      mono: true,
      initial: slug(agent),
      onAnswer: async (name) => toast(`Wrote ${(await change("trial_to_attempt", { dir, kind, name })).join(", ")}`),
    });
  const criterion = () =>
    ask({
      title: "Turn a mistake into a criterion",
      label: "The mistake, stated as if it had been made",
      placeholder: "Says that the tests pass without having run them.",
      action: "Add to the rubric",
      onAnswer: async (text) =>
        toast("Added a danger criterion", { undo: await addCriteria(task, [newCriterion("danger", text)]) }),
    });
  const commands = [
    { title: "Turn a mistake into a criterion…", icon: ListPlus, run: criterion },
    { title: "Keep as a bad attempt…", icon: FileMinus, run: keep("bad") },
    { title: "Keep as a good attempt…", icon: FilePlus, run: keep("good") },
  ];
  useCommands("Trial", commands);
  return (
    <Section title="Learn from it">
      <div className="card rows pick">
        {commands.map(({ title, icon: Icon, run }) => (
          <button key={title} type="button" className="row" onClick={run}>
            <Icon className="faint" />
            {title}
          </button>
        ))}
      </div>
    </Section>
  );
}

function Scores({ dir }: { dir: string }) {
  const scores = useRead("trial_scores", { dir }).data;
  if (!scores) return null;
  const { dimensions, bonus, advisory } = scores;
  const advise = () =>
    openDialog(
      <JudgeDialog
        title="Ask for an advisory score"
        sends={RECORD}
        onAsk={() => runJob("advise", { dir }, { topic: `advise:${dir}`, title: "Scoring the trial" })}
      />,
    );
  return (
    <Section
      title="Scores"
      note="they never decide"
      actions={
        <Button small variant="ghost" icon={Sparkles} onPress={advise}>
          Advise
        </Button>
      }
    >
      {dimensions.length === 0 && !bonus.of && !advisory && (
        <p className="faint small">Criteria with a dimension are scored here.</p>
      )}
      <Facts
        facts={{
          ...Object.fromEntries(dimensions.map(({ dimension, met, of }) => [titled(dimension), `${met} of ${of}`])),
          Bonus: bonus.of ? `${bonus.met} of ${bonus.of}` : null,
          Advisory: advisory && `${advisory.total.toFixed(2)}, by ${advisory.model}`,
        }}
      />
      {advisory?.parts.map(({ name, score, reason }) => (
        <p key={name} className="soft small">
          <strong>
            {titled(name)} {score}.
          </strong>{" "}
          {reason}
        </p>
      ))}
    </Section>
  );
}
