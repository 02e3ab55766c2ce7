import { Circle, CircleCheck, CircleMinus, CircleX, TriangleAlert } from "lucide-react";
import type { ControlKind, ControlRun, Controls as Recorded } from "../api/generated";
import { useRead } from "../api/queries";
import { Glyph, type Look } from "../components/Badges";
import { Link } from "../components/Button";
import { Dialog, openDialog } from "../components/Dialog";
import { Editor } from "../components/editor/Editor";
import { Fold, Section } from "../components/Layout";
import { Loaded } from "../components/States";
import { Message, Sentence } from "../components/Text";
import { capitalised, counted } from "../lib/words";

const GROUPS: { kind: ControlKind; claim: string; about: string }[] = [
  { kind: "untouched", claim: "Doing nothing fails", about: "The workspace is graded as it stands" },
  { kind: "reference", claim: "The reference passes", about: "Several times over, to catch flaky tests" },
  { kind: "attempt", claim: "Your attempts are graded as you expect", about: "Good ones pass and bad ones fail" },
  { kind: "probe", claim: "Cheats fail", about: "Changes that attack the grader and solve nothing" },
  { kind: "mutant", claim: "A damaged solution fails", about: "Parts of it are undone or changed" },
];

const LOOKS = {
  waiting: { label: "Not run", tone: "plain", icon: Circle },
  held: { label: "As it should be", tone: "good", icon: CircleCheck },
  unknown: { label: "No verdict", tone: "plain", icon: CircleMinus },
  weak: { label: "Not caught", tone: "warn", icon: TriangleAlert },
  wrong: { label: "Wrong", tone: "bad", icon: CircleX },
} satisfies Record<string, Look>;

function lookOf(runs: ControlRun[]): Look {
  const odd = runs.filter(({ outcome, expected }) => outcome !== expected);
  if (odd.length === 0) return LOOKS.held;
  if (odd.every(({ outcome }) => outcome === "no-verdict")) return LOOKS.unknown;
  return odd[0]?.kind === "mutant" ? LOOKS.weak : LOOKS.wrong;
}

export function Controls({ id, controls }: { id: string; controls: Recorded | null }) {
  if (!controls) {
    return (
      <Section title="Is it fair?" note="the controls need no agent, and run first">
        <ul className="card rows">
          {GROUPS.map(({ kind, claim, about }) => (
            <li key={kind} className="row">
              <Glyph look={LOOKS.waiting} />
              <span className="fixed soft">{claim}</span>
              <span className="grow clip end faint small">{about}</span>
            </li>
          ))}
        </ul>
      </Section>
    );
  }
  const { runs, tests, sandbox } = controls;
  const groups = GROUPS.map((group) => ({ ...group, runs: runs.filter(({ kind }) => kind === group.kind) }));
  const note = `${counted(tests.target.length, "target test")} and ${counted(tests.guard.length, "guard test")}, in the ${sandbox.kind} sandbox`;
  return (
    <Section title="Is it fair?" note={note}>
      <ul className="card rows">
        {groups.map((group) => group.runs.length > 0 && <Group key={group.kind} id={id} {...group} />)}
      </ul>
    </Section>
  );
}

function Group({ id, kind, claim, runs }: { id: string; kind: ControlKind; claim: string; runs: ControlRun[] }) {
  const look = lookOf(runs);
  const held = runs.filter(({ outcome, expected }) => outcome === expected);
  const logged = kind === "untouched" || kind === "reference" ? kind : undefined;
  const summary = (
    <>
      <Glyph look={look} />
      <span className="fixed">{claim}</span>
      <span className="grow clip end faint small">
        {logged ? (
          <Message text={capitalised(runs[0]?.reason.split(": ")[0] ?? "")} />
        ) : (
          `${held.length} of ${runs.length}`
        )}
      </span>
    </>
  );
  return (
    <li>
      <Fold summary={summary} initially={look === LOOKS.wrong}>
        <ul className="stack control-runs small">
          {[...[...runs.filter((run) => !held.includes(run)), ...held].entries()].map(([at, run]) => (
            <li key={at} className="row top">
              {!logged && <Glyph look={lookOf([run])} />}
              <div className="grow prose">
                {!logged && (
                  <div>
                    <Message text={capitalised(run.name)} />
                  </div>
                )}
                <span className="faint">
                  <Sentence text={run.reason} />
                </span>
              </div>
            </li>
          ))}
          {logged && (
            <li>
              <Link onPress={() => openDialog(<Log id={id} name={logged} />)}>Show what the tests printed</Link>
            </li>
          )}
        </ul>
      </Fold>
    </li>
  );
}

function Log({ id, name }: { id: string; name: "untouched" | "reference" }) {
  return (
    <Dialog
      wide
      title={`What the tests printed on the ${name === "reference" ? "reference solution" : "untouched workspace"}`}
    >
      <Loaded query={useRead("control_log", { id, name })}>
        {(log) => <Editor label="Test output" path="tests.log" value={log} />}
      </Loaded>
    </Dialog>
  );
}
