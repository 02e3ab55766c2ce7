import { useState } from "react";
import { place } from "../api/errors";
import type { Finding, FindingCode } from "../api/generated";
import { editTask } from "../author/documents";
import { capitalised, titled } from "../lib/words";
import { goToPlace } from "../shell/route";
import { Badge, Glyph, SEVERITIES } from "./Badges";
import { Link } from "./Button";
import { ask } from "./Dialog";
import { Message } from "./Text";
import { toast } from "./Toasts";

const ORDER = ["blocker", "warning", "note"];
const NEVER_WAIVED: FindingCode[] = ["invalid-task", "private-term", "environment-broken", "reference-fails"];

export const blocks = (finding: Finding) => finding.severity === "blocker" && finding.waived === null;

/** A task's findings, worst first, each with its place, its evidence and how to mend it. */
export function Findings({ task, findings }: { task: string; findings: readonly Finding[] }) {
  const rank = (finding: Finding) => (finding.waived === null ? ORDER.indexOf(finding.severity) : ORDER.length);
  return (
    <ul className="card rows">
      {[...findings.toSorted((a, b) => rank(a) - rank(b)).entries()].map(([position, finding]) => (
        <FindingRow key={`${position} ${finding.code}`} task={task} finding={finding} />
      ))}
    </ul>
  );
}

function FindingRow({ task, finding }: { task: string; finding: Finding }) {
  const { code, severity, message, file, detail, mend, waived } = finding;
  const [open, setOpen] = useState(false);
  // Tags have menus of their own here, so nobody is sent to the file for them.
  const isTag = code === "missing-tag";
  // An absolute path is a place in the sandbox.
  const isInTask = file !== null && !file.startsWith("/");
  const waivable = waived === null && severity !== "note" && !isTag && !NEVER_WAIVED.includes(code);
  return (
    <li className="row top">
      <Glyph look={waived === null ? SEVERITIES[severity] : { ...SEVERITIES[severity], tone: "plain" }} />
      <div className="grow stack tight">
        <div className="row">
          <strong className="grow">{titled(code)}</strong>
          {waived !== null && <Badge>Waived</Badge>}
        </div>
        <p className="prose">
          <Message text={capitalised(message)} />
        </p>
        <p className="faint small prose">
          <Message text={waived ?? (isTag ? "Reports are sliced by them." : (mend ?? ""))} />
        </p>
        <div className="row wrap links small">
          {isTag ? (
            <Link onPress={() => goToPlace(task, { file: null })}>Choose them under the title</Link>
          ) : (
            isInTask && <Link onPress={() => goToPlace(task, finding)}>{place(finding)}</Link>
          )}
          {detail && <Link onPress={() => setOpen(!open)}>{open ? "Hide evidence" : "Show evidence"}</Link>}
          {waivable && <Link onPress={() => waive(task, code)}>Waive…</Link>}
        </div>
        {open && <pre className="output">{detail}</pre>}
      </div>
    </li>
  );
}

function waive(task: string, finding: FindingCode) {
  ask({
    title: `Waive “${titled(finding)}”`,
    label: "Why it may stand",
    hint: "This covers every finding of its kind in the task. The export's receipt lists your reason.",
    action: "Waive",
    onAnswer: async (reason) => {
      const undo = await editTask(task, (file) => ({ waiver: [...file.waiver, { finding, reason }] }));
      toast(`Waived “${titled(finding)}”`, { undo });
    },
  });
}
