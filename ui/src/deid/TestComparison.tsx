import type { BrokenTest, Repair, Verification } from "../api/generated";
import { runJob } from "../api/jobs";
import { reporting } from "../api/queries";
import { Badge } from "../components/Badges";
import { Button } from "../components/Button";
import { Fold } from "../components/Layout";
import { Banner } from "../components/States";
import { Sentence } from "../components/Text";
import { toast } from "../components/Toasts";
import { counted, figure } from "../lib/words";
import { topicOf } from "./decisions";

const MOST_SHOWN = 50;

export function TestComparison({
  name,
  verification: { tests, problem },
}: {
  name: string;
  verification: Verification;
}) {
  if (!tests) {
    return (
      <Banner tone="warn">
        <span className="prose">
          <Sentence text={problem ?? "no tests were run"} />
        </span>
      </Banner>
    );
  }
  const { passed_before, passed_after, failed_before, broken, flaky } = tests;
  const already = failed_before > 0 && ` ${counted(failed_before, "test")} failed already.`;
  return (
    <>
      <Banner tone={broken.length ? "bad" : "good"}>
        {broken.length
          ? `The rewrite broke ${counted(broken.length, "test")}.`
          : "Every test that passed still passes."}{" "}
        {figure(passed_before)} passed before, {figure(passed_after)} after.{already}
        {flaky.length > 0 && ` ${counted(flaky.length, "flaky test was", "flaky tests were")} left out.`}
      </Banner>
      {broken.length > 0 && (
        <ul className="card rows">
          {broken.slice(0, MOST_SHOWN).map((test, at) => (
            <Broken key={test.id} name={name} test={test} initially={at === 0} />
          ))}
        </ul>
      )}
    </>
  );
}

function Broken({ name, test, initially }: { name: string; test: BrokenTest; initially: boolean }) {
  const { id, message, causes, explanation, repairs } = test;
  const repair = reporting(async ({ action }: Repair) => {
    await runJob("repair_source", { name, action }, { topic: topicOf(name), title: `Repairing ${name}` });
    toast("Repaired. Run the gate and the tests again.");
  });
  const summary = (
    <>
      <code className="grow clip">{id}</code>
      {causes[0] && (
        <Badge>
          {causes[0].original} → {causes[0].replacement}
        </Badge>
      )}
    </>
  );
  return (
    <li>
      <Fold summary={summary} initially={initially}>
        <p className="soft prose">
          <Sentence text={explanation} />
        </p>
        {message && <pre className="output">{message}</pre>}
        {repairs.map((it) => (
          <div key={it.description} className="row">
            <span className="grow prose">
              <Sentence text={it.description} />
            </span>
            <Button small onPress={() => repair(it)}>
              Repair
            </Button>
          </div>
        ))}
      </Fold>
    </li>
  );
}
