import { ReceiptText } from "lucide-react";
import type { ExportFormat } from "../api/generated";
import { useRead } from "../api/queries";
import { ScriptedBadge, VerdictBadge } from "../components/Badges";
import { Facts, Scroll, Section } from "../components/Layout";
import { Empty, Loaded } from "../components/States";
import { Sentence } from "../components/Text";
import { figure, span, titled } from "../lib/words";

export function Receipt({ id, format }: { id: string; format: ExportFormat }) {
  return (
    <Loaded query={useRead("export_preview", { id, format, side: null, offset: 0, limit: 0 })}>
      {({ receipt, counts, not_carried }) => {
        if (!receipt) {
          return (
            <Empty icon={ReceiptText} title="No receipt yet">
              It records the controls and the trials, so validate the task first.
            </Empty>
          );
        }
        const { verdict, controls, agents, names, warnings, waivers, notes, digest } = receipt;
        const held = controls.runs.filter(({ outcome, expected }) => outcome === expected).length;
        return (
          <Scroll label="What the receipt says">
            <div className="pad stack roomy">
              <Section title="Receipt" note="leaves with the task">
                <Facts
                  facts={{
                    Verdict: <VerdictBadge verdict={verdict} />,
                    Controls: `${held} of ${controls.runs.length} as expected`,
                    Tests: `${figure(controls.target_tests)} target, ${figure(controls.guard_tests)} guard`,
                    Sandbox: controls.sandbox.kind,
                    Names: names.checked
                      ? `${figure(names.removed)} removed, ${figure(names.kept)} kept`
                      : "Not checked here",
                    Files: `${figure(counts.agent)} for the agent, ${figure(counts.grader)} for the grader`,
                    Digest: <code title={digest}>{digest.slice(0, 19)}</code>,
                  }}
                />
              </Section>
              {agents.length > 0 && (
                <Section title="Agents">
                  {agents.map(({ agent, passed, failed, interval, scripted }) => (
                    <div key={agent} className="row">
                      <span className="clip">{agent}</span>
                      {scripted && <ScriptedBadge />}
                      <span className="grow end soft number">
                        {passed} of {passed + failed}{" "}
                        <span className="faint small">{interval && `(${span(interval)})`}</span>
                      </span>
                    </div>
                  ))}
                </Section>
              )}
              <Notes title="Warnings" texts={warnings.map(({ message }) => message)} />
              <Notes title="Waived" texts={waivers.map(({ finding, reason }) => `${titled(finding)}: ${reason}`)} />
              <Notes title="Not carried by this format" texts={not_carried} />
              <Notes title="Notes" texts={notes} />
            </div>
          </Scroll>
        );
      }}
    </Loaded>
  );
}

function Notes({ title, texts }: { title: string; texts: string[] }) {
  if (texts.length === 0) return null;
  return (
    <Section title={title}>
      {[...new Set(texts)].map((text) => (
        <p key={text} className="soft small prose">
          <Sentence text={text} />
        </p>
      ))}
    </Section>
  );
}
