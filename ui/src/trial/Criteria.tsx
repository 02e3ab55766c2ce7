import type { CriterionResult, Quote, Trial } from "../api/generated";
import { change, reporting, useRead } from "../api/queries";
import { Badge, Glyph, MET, ScriptedBadge, UNDECIDED, UNMET } from "../components/Badges";
import { Link } from "../components/Button";
import { ask } from "../components/Dialog";
import { Segments } from "../components/Fields";
import { Fold, Section } from "../components/Layout";
import { Sentence } from "../components/Text";
import { titled } from "../lib/words";
import { SCRIPTED } from "../settings/document";

interface CriteriaProps {
  task: string;
  trial: Trial;
  opened?: string;
  onQuote: (quote: Quote) => void;
}

const lookOf = ({ kind, holds }: CriterionResult) =>
  holds === null ? UNDECIDED : holds === (kind === "danger") ? UNMET : MET;

const LABELS = [
  { id: "true", label: "True" },
  { id: "false", label: "False" },
] as const;

export function Criteria({ task, trial: { dir, criteria }, opened, onQuote }: CriteriaProps) {
  const rubric = useRead("task_draft", { id: task }).data?.rubric?.criterion;

  const scripted =
    useRead("settings", {}).data?.judge?.provider === SCRIPTED && criteria.some(({ votes }) => votes.length > 0);
  const first = opened ?? criteria.find((it) => lookOf(it) === UNMET)?.id;

  return (
    <Section title="Rubric" actions={scripted && <ScriptedBadge />}>
      <ul className="card rows">
        {criteria.map((result) => {
          const { id, kind, holds, reason, votes, overridden } = result;

          const summary = (
            <>
              <Glyph look={lookOf(result)} />
              <span className="grow prose">{rubric?.find((it) => it.id === id)?.text ?? id}</span>
            </>
          );
          return (
            <li key={id} className="verdict-row">
              <Fold summary={summary} initially={id === first}>
                <div className="row wrap tight">
                  <Badge>{titled(kind)}</Badge>
                  <Badge tone={lookOf(result).tone}>{holds === null ? "Undecided" : holds ? "True" : "False"}</Badge>
                  {overridden !== null && <Badge tone="info">Overridden</Badge>}
                </div>
                {(overridden !== null || votes.length === 0) && (
                  <p className="soft small prose">
                    <Sentence text={overridden ?? reason} />
                  </p>
                )}
                {[...votes.entries()].map(([at, vote]) => (
                  <div key={at} className="stack tight small">
                    <p className="soft prose">
                      <strong>
                        {vote.model} says {String(vote.holds)}.
                      </strong>{" "}
                      {vote.reason}
                    </p>
                    <Quotes quotes={vote.quotes} onQuote={onQuote} />
                    {vote.searched.length > 0 && <p className="faint">Looked for: {vote.searched.join(", ")}</p>}
                  </div>
                ))}
                {votes.length > 0 && <OwnLabel task={task} dir={dir} criterion={id} />}
                <Override dir={dir} result={result} />
              </Fold>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

export function OwnLabel({ task, dir, criterion }: { task: string; dir: string; criterion: string }) {
  const labels = useRead("calibration", { id: task }).data?.labels;
  const mine = labels?.find((it) => it.dir === dir && it.criterion === criterion);
  const label = reporting((holds: string) => change("label_criterion", { dir, criterion, holds: holds === "true" }));
  return (
    <div className="row small">
      <span className="grow faint">Your label</span>
      <Segments
        label={`Your label for ${criterion}`}
        choices={LABELS}
        value={mine ? `${mine.holds}` : null}
        onChange={label}
      />
    </div>
  );
}

function Override({ dir, result: { id: criterion, holds, overridden } }: { dir: string; result: CriterionResult }) {
  const takeBack = reporting(() => change("override_criterion", { dir, criterion, holds: null, reason: "taken back" }));
  const override = (to: boolean) =>
    ask({
      title: `Override: it is ${to}`,
      label: "Why",
      hint: "The trial is graded again. The first verdict and your reason stay on record.",
      action: "Override",
      onAnswer: (reason) => change("override_criterion", { dir, criterion, holds: to, reason }),
    });
  return (
    <div className="row small">
      {overridden !== null ? (
        <Link onPress={takeBack}>Take the override back</Link>
      ) : (
        [true, false].map(
          (to) =>
            to !== holds && (
              <Link key={`${to}`} onPress={() => override(to)}>
                Override to {`${to}`}…
              </Link>
            ),
        )
      )}
    </div>
  );
}

export function Quotes({ quotes, onQuote }: { quotes: Quote[]; onQuote: (quote: Quote) => void }) {
  return [...quotes.entries()].map(([at, quote]) => (
    <button key={at} type="button" className="quote small prose" onClick={() => onQuote(quote)}>
      <q>{quote.text}</q> <span className="faint">in the {quote.source}</span>
    </button>
  ));
}
