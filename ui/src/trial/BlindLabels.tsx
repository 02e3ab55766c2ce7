import { EyeOff } from "lucide-react";
import type { Trial } from "../api/generated";
import { useRead } from "../api/queries";
import { Scroll, Section } from "../components/Layout";
import { Banner } from "../components/States";
import { useNextStep } from "../shell/nextStep";
import { go } from "../shell/route";
import { OwnLabel } from "./Criteria";

/** The trials that the judge has voted on, in an order that says nothing of their outcome. */
export const judgedTrials = (trials: readonly Trial[]) =>
  trials.flatMap(({ dir, criteria }) => (criteria.some(({ votes }) => votes.length > 0) ? dir : [])).sort();

/** Stands in for the grade, so that the author labels a trial without knowing what the judge said. */
export function BlindLabels({ task, dir }: { task: string; dir: string }) {
  const rubric = useRead("task_draft", { id: task }).data?.rubric?.criterion ?? [];
  const trials = judgedTrials(useRead("task_status", { id: task }).data?.trials ?? []);
  const position = trials.indexOf(dir) + 1;
  const next = trials[position];
  useNextStep(
    next
      ? { title: "Next trial", run: () => go({ screen: "trial", task, dir: next, blind: true }) }
      : { title: "See the agreement", run: () => go({ screen: "validate", task }) },
  );
  return (
    <Scroll label="Your labels">
      <div className="pad stack">
        <Banner tone="accent" icon={EyeOff}>
          The judge's verdicts are hidden. Say whether each statement is true of this trial.
        </Banner>
        <Section title="Rubric" note={`trial ${position} of ${trials.length}`}>
          <ul className="card rows">
            {rubric
              .filter(({ check }) => !check)
              .map(({ id, text, context }) => (
                <li key={id} className="stack tight">
                  <p className="prose">{text}</p>
                  {context && <p className="faint small prose">{context}</p>}
                  <OwnLabel task={task} dir={dir} criterion={id} />
                </li>
              ))}
          </ul>
        </Section>
      </div>
    </Scroll>
  );
}
