import type { TestResult, Trial } from "../api/generated";
import { change, useRead } from "../api/queries";
import { Glyph, MET, UNMET } from "../components/Badges";
import { Link } from "../components/Button";
import { ask } from "../components/Dialog";
import { Editor } from "../components/editor/Editor";
import { Fold, Scroll, Section } from "../components/Layout";
import { Loaded } from "../components/States";
import { toast } from "../components/Toasts";
import { titled } from "../lib/words";

const MOST_SHOWN = 200;

export function TestResults({ task, trial: { dir, tests }, opened }: { task: string; trial: Trial; opened?: string }) {
  const log = useRead("trial_log", { dir });
  const rank = ({ id, status }: TestResult) => (id === opened ? 0 : status === "passed" ? 2 : 1);
  const shown = tests.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_SHOWN);
  return (
    <Scroll label="Tests">
      <div className="pad stack roomy">
        <Section title="Tests" note="every target test, and each guard test that did not pass">
          {tests.length === 0 ? (
            <p className="faint">No test was run.</p>
          ) : (
            <ul className="card rows">
              {shown.map((test, at) => (
                <Test key={test.id} task={task} test={test} initially={at === 0} />
              ))}
            </ul>
          )}
          {tests.length > shown.length && (
            <p className="faint">
              The first {MOST_SHOWN} of {tests.length} are shown.
            </p>
          )}
        </Section>
        <Section title="What the tests printed">
          <div className="card pane framed log">
            <Loaded query={log}>{(text) => <Editor label="Test output" path="tests.log" value={text} />}</Loaded>
          </div>
        </Section>
      </div>
    </Scroll>
  );
}

function Test({
  task,
  test: { id, status, message },
  initially,
}: {
  task: string;
  test: TestResult;
  initially: boolean;
}) {
  const summary = (
    <>
      <Glyph look={{ ...(status === "passed" ? MET : UNMET), label: titled(status) }} />
      <span className="grow clip" title={id}>
        <code>{id.split("::").at(-1)}</code>{" "}
        <span className="faint small">{id.split("::").slice(0, -1).join("::")}</span>
      </span>
      <span className="faint small fixed" aria-hidden>
        {titled(status)}
      </span>
    </>
  );
  if (status === "passed") return <li className="row">{summary}</li>;
  const setAside = () =>
    ask({
      title: "Set this test aside",
      label: "Why it must not decide an outcome",
      action: "Set aside",
      onAnswer: async (reason) => {
        await change("set_aside_test", { id: task, test: id, reason });
        toast("Set aside in task.toml. Validate again to regrade the trials.");
      },
    });
  return (
    <li>
      <Fold summary={summary} initially={initially}>
        {message && <pre className="output">{message}</pre>}
        {!message && status === "missing" && (
          <p className="soft small">It never ran. What the tests printed, below, may say why.</p>
        )}
        <span className="small">
          <Link onPress={setAside}>This test is unfair: set it aside…</Link>
        </span>
      </Fold>
    </li>
  );
}
