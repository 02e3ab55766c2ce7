import { CircleCheck, OctagonAlert, TriangleAlert } from "lucide-react";
import type { Allowance, ExportCheck, ExportReadiness } from "../api/generated";
import { Glyph, type Look, VERDICTS } from "../components/Badges";
import { Button } from "../components/Button";
import { Checkbox } from "../components/Fields";
import { Sentence } from "../components/Text";
import { counted, titled } from "../lib/words";
import { go, goToPlace } from "../shell/route";

const STATES: Record<ExportCheck["state"], Look> = {
  ok: { label: "Done", tone: "good", icon: CircleCheck },
  warning: { label: "Warning", tone: "warn", icon: TriangleAlert },
  blocked: { label: "Blocked", tone: "bad", icon: OctagonAlert },
};

const STAGES = { author: "Author", validate: "Validate", deid: "De-identify" };

/** Advice that the button beside it stands in for. */
const FOR_A_SHELL = /`(taskwright |--)|\[tags\]/;

interface AllowProps {
  allow: Allowance[];
  onAllow: (allow: Allowance[]) => void;
}

export function Allow({ it, allow, onAllow }: AllowProps & { it: Allowance }) {
  return (
    <Checkbox
      isSelected={allow.includes(it)}
      onChange={(on) => onAllow(on ? [...allow, it] : allow.filter((other) => other !== it))}
    >
      Export although {it === "unproven" ? "it is not shown to be hard" : "it is too easy"}
    </Checkbox>
  );
}

export function Checklist({
  readiness: { id, ready, checks, verdict },
  ...allowing
}: AllowProps & { readiness: ExportReadiness }) {
  const blocked = checks.filter(({ state }) => state === "blocked").length;
  const allowance = verdict === "unproven" || verdict === "too-easy" ? verdict : undefined;
  const mend = (check: ExportCheck) => {
    if (check.stage === "author") goToPlace(id, FOR_A_SHELL.test(check.mend ?? "") ? { file: null } : check);
    else if (check.stage) go({ screen: check.stage, task: id });
  };
  return (
    <>
      <div className="stack tight" role="status">
        <h2 className="headline">
          {ready ? "Ready to export" : `${counted(blocked, "thing stands", "things stand")} in the way`}
        </h2>
        <p className="soft">
          What is written is the very bundle that was validated. The leak gate reads it once more on its way out.
        </p>
      </div>
      <ul className="card rows">
        {[...checks.entries()].map(([at, check]) => (
          <li key={at} className="row top">
            <Glyph look={STATES[check.state]} />
            <div className="grow stack tight">
              <p className="prose">
                <Sentence
                  text={check.message
                    .replace(`. ${VERDICTS[verdict].label}: `, ": ")
                    .replace(/^[a-z]+(-[a-z]+)+:/, titled)}
                />
              </p>
              {check.kind === "verdict" && allowance ? (
                <Allow it={allowance} {...allowing} />
              ) : (
                check.mend &&
                !(check.stage && FOR_A_SHELL.test(check.mend)) && (
                  <p className="faint small prose">
                    <Sentence text={check.mend} />
                  </p>
                )
              )}
            </div>
            {check.stage && check.state !== "ok" && (
              <Button small onPress={() => mend(check)}>
                Go to {STAGES[check.stage]}
              </Button>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}
