import "./trial.css";
import { ArrowLeft, Columns2, FileDiff, FlaskConical, MessageSquareReply, MessagesSquare, X } from "lucide-react";
import { useState } from "react";
import type { Quote, TrialDetail } from "../api/generated";
import { useRead } from "../api/queries";
import { Badge, LookBadge } from "../components/Badges";
import { Button, IconButton } from "../components/Button";
import { DiffView } from "../components/DiffView";
import { Editor } from "../components/editor/Editor";
import { Segments } from "../components/Fields";
import { Menu } from "../components/Menu";
import { Empty, Loaded } from "../components/States";
import { ago } from "../lib/words";
import { SCRIPTED } from "../settings/document";
import { useCommands } from "../shell/commands";
import { useNextStep } from "../shell/nextStep";
import { go } from "../shell/route";
import { Caveats, lookOf } from "../validate/TrialList";
import { BlindLabels } from "./BlindLabels";
import { Grade } from "./Grade";
import { TestResults } from "./TestResults";
import { Transcript } from "./Transcript";

const VIEWS = [
  { id: "transcript", label: "Transcript", icon: MessagesSquare },
  { id: "change", label: "Diff", icon: FileDiff },
  { id: "tests", label: "Tests", icon: FlaskConical },
  { id: "reply", label: "Reply", icon: MessageSquareReply },
] as const;

type View = (typeof VIEWS)[number]["id"];

interface TrialProps {
  task: string;
  dir: string;
  /** What to open on. */
  test?: string;
  criterion?: string;
  /** Hides every verdict, for labelling. */
  blind?: boolean;
}

export default function Trial({ task, dir, test, criterion, blind }: TrialProps) {
  const [view, setView] = useState<View>(test ? "tests" : "transcript");
  const [quote, setQuote] = useState<Quote>();
  const [other, setOther] = useState<string>();
  const detail = useRead("trial", { dir });
  const second = useRead("trial", other ? { dir: other } : null);
  const listed = useRead("trial_list", { id: task }).data ?? [];
  const others = listed
    .filter((row) => row.dir !== dir && !blind)
    .map((row, at) => ({
      title: `Compare with ${row.agent}`,
      detail: `${lookOf(row).label} · ${ago(new Date(row.started))} · ${at + 1}`,
      icon: lookOf(row).icon,
      run: () => setOther(row.dir),
    }));
  const back = () => go({ screen: "validate", task });
  const next = listed[listed.findIndex((row) => row.dir === dir) + 1];
  const onward = next
    ? { title: "Next trial", run: () => go({ screen: "trial", task, dir: next.dir }) }
    : { title: "All trials", run: back };
  useNextStep(blind ? undefined : onward);
  useCommands("Trial", [
    ...VIEWS.map(({ id, label, icon }, at) => ({
      title: `Show the ${label.toLowerCase()}`,
      icon,
      shortcut: `alt+${at + 1}`,
      run: () => setView(id),
    })),
    { title: "Back to all trials", icon: ArrowLeft, shortcut: "escape", run: back },
    ...others.slice(0, 5),
  ]);
  const jump = (quoted: Quote) => {
    setView(quoted.source);
    setQuote({ ...quoted });
  };

  return (
    <>
      <div className="bar views">
        <IconButton icon={ArrowLeft} label="Back to all trials" shortcut="escape" onPress={back} />
        <Segments label="View" choices={VIEWS} value={view} onChange={setView} />
        <span className="grow" />
        {other ? (
          <Button variant="ghost" icon={X} onPress={() => setOther(undefined)}>
            Stop comparing
          </Button>
        ) : (
          <Menu label="Other trials" commands={others}>
            <Button variant="ghost" icon={Columns2} isDisabled={others.length === 0}>
              Compare
            </Button>
          </Menu>
        )}
      </div>
      <Loaded query={detail}>
        {(it) => (
          <div className="panes">
            <Record
              detail={it}
              blind={blind}
              view={view}
              test={test}
              quote={quote?.source === view ? quote : undefined}
            />
            {other ? (
              <Loaded query={second}>{(that) => <Record key={other} detail={that} view={view} />}</Loaded>
            ) : (
              <aside className="pane evidence grade" aria-label="Grade">
                {blind ? (
                  <BlindLabels task={task} dir={dir} />
                ) : (
                  <Grade detail={it} criterion={criterion} onQuote={jump} />
                )}
              </aside>
            )}
          </div>
        )}
      </Loaded>
    </>
  );
}

interface RecordProps extends Pick<TrialProps, "test" | "blind"> {
  detail: TrialDetail;
  view: View;
  quote?: Quote;
}

function Record({ detail, view, test, quote, blind }: RecordProps) {
  const { row, trial, reply } = detail;
  const running = row.state === "running";
  const agent = useRead("settings", {}).data?.agents[row.agent];
  const diff = useRead("trial_diff", view === "change" && trial ? { dir: row.dir } : null);
  const title = (
    <>
      <h2 className="clip">{row.agent}</h2>
      {running ? <Badge tone="info">Running</Badge> : !blind && <LookBadge look={lookOf(row)} />}
      <Caveats row={row} scripted={(trial?.settings ?? agent)?.provider === SCRIPTED} />
    </>
  );
  if (view === "transcript") return <Transcript dir={row.dir} live={running} title={title} quote={quote} />;
  const firstLine = quote?.text.trim().split("\n")[0]?.replace(/^[+-]/, "").trim();
  return (
    <div className="pane">
      <div className="bar">{title}</div>
      {!trial ? (
        <Empty icon={FlaskConical} title={running ? "This shows when the trial ends" : "The trial never ended"} />
      ) : view === "change" ? (
        <Loaded query={diff}>
          {(files) => <DiffView label={`What ${row.agent} changed`} files={files} query={firstLine} />}
        </Loaded>
      ) : view === "tests" ? (
        <TestResults task={detail.task} trial={trial} opened={test} />
      ) : reply.trim() ? (
        <Editor prose label="The agent's reply" path="reply.md" value={reply} line={quote?.position} />
      ) : (
        <Empty icon={MessageSquareReply} title="The agent gave no reply" />
      )}
    </div>
  );
}
