import { Sparkles } from "lucide-react";
import { useDraft } from "../api/autosave";
import type { TaskDraft, TaskFile, TestMode, Tests } from "../api/generated";
import { change, reporting, useRead } from "../api/queries";
import { Button, Link } from "../components/Button";
import { Checkbox, type Choice, LinesField, NumberField, Select, Switch, TextField } from "../components/Fields";
import { Scroll, Section } from "../components/Layout";
import { Banner } from "../components/States";
import { Message, Sentence } from "../components/Text";
import { goToPlace } from "../shell/route";
import { settingsDocument } from "./documents";
import { Unreadable } from "./Unreadable";

export function Environment({ draft: { id, file, file_error } }: { draft: TaskDraft }) {
  return file ? <Form id={id} onDisk={file} /> : <Unreadable task={id} file="task.toml" error={file_error} />;
}

const MODES: Choice<TestMode | "none">[] = [
  { id: "report", label: "Test by test", hint: "The command writes a report. Target and guard tests are worked out." },
  { id: "exit-code", label: "Exit code", hint: "Exit 0 is a pass." },
  { id: "score", label: "Score", hint: "The command writes one number." },
  { id: "tests-only", label: "The agent writes the tests", hint: "They must catch every patch in faults/." },
  { id: "verifier", label: "Its own verifier", hint: "In Harbor's form, in verifier/." },
  { id: "none", label: "Rubric alone", hint: "No tests are run." },
];

const NO_TESTS: Tests = {
  command: null,
  mode: "report",
  timeout_seconds: null,
  min_score: null,
  set_aside: [],
  may_change: [],
  must_not_change: [],
  outputs: [],
  speed: null,
};

function Form({ id, onDisk }: { id: string; onDisk: TaskFile }) {
  const [file, setFile] = useDraft(settingsDocument(id), onDisk);
  const { environment, tests } = file;
  const recipe = useRead("suggest_task_recipe", tests?.command ? null : { id }).data;
  const hosts = useRead("task_hosts", { id }).data ?? [];
  const setEnvironment = (changed: Partial<TaskFile["environment"]>) =>
    setFile({ ...file, environment: { ...environment, ...changed } });
  const setTests = (changed: Partial<Tests>) => setFile({ ...file, tests: { ...NO_TESTS, ...tests, ...changed } });
  const takeRecipe = () =>
    recipe &&
    setFile({
      ...file,
      environment: { ...environment, image: recipe.image, setup: recipe.setup },
      tests: { ...NO_TESTS, ...tests, command: recipe.test },
    });
  const approve = reporting((host: string, approved: boolean) => change("approve_hosts", { hosts: [host], approved }));

  return (
    <Scroll label="Environment and tests">
      <div className="page">
        {recipe && (
          <Banner
            tone="accent"
            icon={Sparkles}
            action={
              <Button small onPress={takeRecipe}>
                Use {recipe.runner}
              </Button>
            }
          >
            <Sentence text={recipe.reason} />
          </Banner>
        )}
        <Section title="Set-up" note="runs once with a network, and is cached">
          <div className="card pad stack">
            <TextField
              mono
              label="Image"
              hint="For containers and exports. The local sandbox uses this machine's toolchains."
              placeholder="python:3.12-slim"
              value={environment.image ?? ""}
              onChange={(image) => setEnvironment({ image: image || null })}
            />
            <LinesField
              rows={2}
              label="Commands"
              hint="One to a line."
              placeholder="pip install pytest"
              value={environment.setup}
              onChange={(setup) => setEnvironment({ setup })}
            />
            <Switch isSelected={environment.browser} onChange={(browser) => setEnvironment({ browser })}>
              Provide a headless browser
            </Switch>
          </div>
        </Section>
        <Section title="Grading" note="in a fresh sandbox with no network">
          <div className="card pad stack">
            <div className="columns">
              <Select
                label="How it is decided"
                choices={MODES}
                value={tests?.mode ?? "none"}
                onChange={(mode) => (mode === "none" ? setFile({ ...file, tests: null }) : setTests({ mode }))}
              />
              {tests && (
                <NumberField
                  label="Time limit, in seconds"
                  placeholder="The default"
                  minValue={1}
                  step={1}
                  value={tests.timeout_seconds ?? Number.NaN}
                  onChange={(seconds) => setTests({ timeout_seconds: seconds || null })}
                />
              )}
              {tests?.mode === "score" && (
                <NumberField
                  label="Lowest passing score"
                  value={tests.min_score ?? 1}
                  onChange={(min_score) => setTests({ min_score })}
                />
              )}
            </div>
            {tests && (
              <>
                <TextField
                  mono
                  rows={1}
                  label="Test command"
                  hint={<Message text="It runs in the workspace and writes its report to `$REPORT`." />}
                  placeholder="python -m pytest -q --junitxml=$REPORT"
                  value={tests.command ?? ""}
                  onChange={(command) => setTests({ command: command || null })}
                />
                <div className="columns">
                  <LinesField
                    label="The work may change only"
                    placeholder="Anything"
                    value={tests.may_change}
                    onChange={(may_change) => setTests({ may_change })}
                  />
                  <LinesField
                    label="It must not change"
                    placeholder="migrations/**"
                    value={tests.must_not_change}
                    onChange={(must_not_change) => setTests({ must_not_change })}
                  />
                </div>
              </>
            )}
          </div>
        </Section>
        {hosts.length > 0 && (
          <Section title="Hosts" note="a trial reaches only those that you approve">
            <div className="card pad stack">
              {hosts.map(({ host, approved }) => (
                <Checkbox key={host} isSelected={approved} onChange={(on) => approve(host, on)}>
                  <code>{host}</code>
                </Checkbox>
              ))}
            </div>
          </Section>
        )}
        <p className="faint">
          Services, MCP servers, variables, output checks and speed checks are set in{" "}
          <Link onPress={() => goToPlace(id, { file: "task.toml" })}>task.toml</Link>.
        </p>
      </div>
    </Scroll>
  );
}
