import { EyeOff, RefreshCw } from "lucide-react";
import type { Agreement } from "../api/generated";
import { runJob } from "../api/jobs";
import { useRead } from "../api/queries";
import { Badge } from "../components/Badges";
import { Button } from "../components/Button";
import { openDialog } from "../components/Dialog";
import { Section } from "../components/Layout";
import { Banner, Loaded } from "../components/States";
import { counted, span } from "../lib/words";
import { JudgeDialog } from "../settings/JudgeDialog";
import { useCommands } from "../shell/commands";
import { go } from "../shell/route";

function inWords({ agreed, labelled, interval, kappa }: Agreement) {
  const figures = [
    `agrees on ${agreed} of ${labelled}`,
    interval && span(interval),
    kappa !== null && `κ ${kappa.toFixed(2)}`,
  ];
  return labelled === 0 ? "no labels" : figures.filter(Boolean).join(" · ");
}

/** `first` is the trial that labelling starts on. */
export function Calibration({ id, first }: { id: string; first: string }) {
  const labelBlind = () => go({ screen: "trial", task: id, dir: first, blind: true });
  useCommands("Validate", [{ title: "Label the trials blind", icon: EyeOff, run: labelBlind }]);
  const askAgain = () =>
    openDialog(
      <JudgeDialog
        title="Ask the judge again, to see which verdicts flip"
        sends="each current trial's prompt, transcript, diff and reply"
        onAsk={() => runJob("judge_again", { id }, { topic: `judge:${id}`, title: "Asking the judge again" })}
      />,
    );
  const again = (
    <>
      <Button small variant="ghost" icon={EyeOff} onPress={labelBlind}>
        Label blind
      </Button>
      <Button small variant="ghost" icon={RefreshCw} onPress={askAgain}>
        Ask again…
      </Button>
    </>
  );
  return (
    <Loaded query={useRead("calibration", { id })}>
      {({ overall, criteria }) => (
        <Section title="Does the judge agree with you?" note={overall.labelled > 0 && inWords(overall)} actions={again}>
          {overall.labelled === 0 && (
            <Banner tone="plain">
              Open a trial and say for yourself whether each criterion is true. Your labels measure the judge.
            </Banner>
          )}
          <ul className="card rows">
            {criteria.map(({ id: criterion, agreement, flips, always_met, reworded }) => (
              <li key={criterion} className="row">
                <code className="grow clip">{criterion}</code>
                {flips && <Badge tone="warn">Verdict flips</Badge>}
                {always_met && <Badge>Always met</Badge>}
                {reworded.length > 0 && (
                  <Badge tone="info">Rewording changed {counted(reworded.length, "verdict")}</Badge>
                )}
                <span className="faint small number">{inWords(agreement)}</span>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </Loaded>
  );
}
