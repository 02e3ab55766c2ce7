import { FileText, Play } from "lucide-react";
import { useState } from "react";
import { place } from "../api/errors";
import type { Applied, DeidSummary, Leak } from "../api/generated";
import { runJob, useJob } from "../api/jobs";
import { reporting, useRead } from "../api/queries";
import { Button } from "../components/Button";
import { LinesField, TextField } from "../components/Fields";
import { JobProgress } from "../components/JobProgress";
import { Scroll, Section, Stat } from "../components/Layout";
import { Banner } from "../components/States";
import { Message } from "../components/Text";
import { counted, figure } from "../lib/words";
import { useCommands } from "../shell/commands";
import { type NextStep, useNextStep } from "../shell/nextStep";
import { go, taskOf, useRoute } from "../shell/route";
import { Dependencies } from "./Dependencies";
import { topicOf } from "./decisions";
import { openReport, openTerms } from "./dialogs";
import { TestComparison } from "./TestComparison";

interface ProofProps {
  name: string;
  summary: DeidSummary;
  /** The rewrite that was just made, if one was. */
  last: Applied | undefined;
  /** What must be done before anything can be proved. */
  before: NextStep | undefined;
}

export function Proof({ name, summary, last, before }: ProofProps) {
  const task = taskOf(useRoute());
  const job = useJob(topicOf(name));
  const stored = useRead("last_verification", { name });
  const recipe = useRead("suggest_recipe", { name }).data;
  const [typed, setTyped] = useState<{ setup?: string[]; test?: string }>({});
  const verification = stored.data?.verification;
  const current = summary.applied && stored.data?.current === true;
  const setup = typed.setup ?? verification?.setup ?? recipe?.setup ?? [];
  const test = typed.test ?? verification?.test ?? recipe?.test ?? "";

  const verify = reporting(() =>
    runJob(
      "verify_source",
      { name, setup, test: test.trim() || null },
      { topic: topicOf(name), title: `Verifying ${name}` },
    ),
  );
  const onward = task
    ? { title: "Back to the task", run: () => go({ screen: "author", task }) }
    : { title: "Choose a commit", run: () => go({ screen: "source", source: name }) };
  const check = {
    title: "Run gate and tests",
    icon: Play,
    pending: job !== undefined,
    disabled: stored.isPending,
    run: verify,
  };
  useNextStep(before ?? (current && verification?.passed && !job ? onward : check));
  useCommands("De-identify", [
    { ...check, title: "Run the leak gate and the tests again", disabled: !summary.applied || !!job },
  ]);
  const leaks = current ? verification?.leaks : summary.applied ? last?.leaks : undefined;

  const report = (
    <Button small variant="ghost" icon={FileText} onPress={() => openReport(name)}>
      Report for a security reviewer
    </Button>
  );
  const again = current && (
    <Button small icon={Play} isDisabled={!!job} onPress={verify}>
      Run again
    </Button>
  );
  return (
    <Scroll label="Proof">
      <div className="page">
        {!summary.applied && (
          <Banner tone="warn">
            {summary.undecided > 0
              ? `${counted(summary.undecided, "finding is", "findings are")} undecided, so the code has not been rewritten to match.`
              : "The code has not been rewritten to match these decisions yet."}
          </Banner>
        )}
        {job && <JobProgress job={job} />}
        <Section title="What was decided" actions={report}>
          <div className="card pad columns">
            <Stat label="files scanned">{figure(summary.files)}</Stat>
            <Stat label="values replaced">{figure(summary.replaced)}</Stat>
            <Stat label="kept on purpose">{figure(summary.kept)}</Stat>
            <Stat label="not inspected">{figure(summary.not_inspected)}</Stat>
          </div>
          {!!last?.rewritten_tasks.length && (
            <Banner tone="info">
              These tasks were rewritten, so their evidence is stale: {last.rewritten_tasks.join(", ")}.
            </Banner>
          )}
        </Section>
        <Section title="Leak gate" note="reads the finished bytes by another route, and opens every container">
          {leaks ? (
            <Leaks name={name} leaks={leaks} />
          ) : (
            <Banner tone="plain">It has not read the code as it now stands.</Banner>
          )}
        </Section>
        <Section title="The repository's own tests" note="before and after the rewrite, test by test" actions={again}>
          {verification && !current && (
            <Banner tone="warn">These results are stale: the decisions have changed since.</Banner>
          )}
          {verification && <TestComparison name={name} verification={verification} />}
          <div className="card pad stack">
            <LinesField
              label="Set-up"
              hint="One command to a line. Only these have a network."
              value={setup}
              onChange={(lines) => setTyped({ ...typed, setup: lines })}
            />
            <TextField
              mono
              rows={1}
              label="Test command"
              hint={<Message text="It writes its report to `$REPORT`." />}
              value={test}
              onChange={(text) => setTyped({ ...typed, test: text })}
            />
          </div>
        </Section>
        <Dependencies name={name} />
      </div>
    </Scroll>
  );
}

const MOST_SHOWN = 50;

function Leaks({ name, leaks }: { name: string; leaks: Leak[] }) {
  if (leaks.length === 0)
    return <Banner tone="good">Passed. No removed name and no secret is left in the rewritten code.</Banner>;
  return (
    <>
      <Banner tone="bad">{counted(leaks.length, "leak")}. Nothing that holds one can leave.</Banner>
      <ul className="card rows">
        {[...leaks.slice(0, MOST_SHOWN).entries()].map(([at, leak]) => (
          <li key={at} className="row">
            <code className="quoted">{leak.text}</code>
            <span className="grow clip soft">
              {leak.what}, in {place(leak)}
            </span>
            <Button small onPress={() => openTerms(name, leak.text)}>
              Add as a term
            </Button>
          </li>
        ))}
      </ul>
    </>
  );
}
