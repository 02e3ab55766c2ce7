import { ChevronDown, ChevronRight, CircleHelp, FileCode, Lightbulb, MessageSquareText } from "lucide-react";
import { useState } from "react";
import type { Need, NeedSource, PromptMap, PromptSpan } from "../api/generated";
import { Badge, Glyph, type Look } from "../components/Badges";
import { Link } from "../components/Button";
import { Section } from "../components/Layout";
import { counted, fileName } from "../lib/words";
import { goToPlace } from "../shell/route";

const SOURCES: Record<NeedSource["kind"], Look> = {
  nowhere: { label: "Nobody could know this", tone: "warn", icon: CircleHelp },
  inferred: { label: "Can be inferred", tone: "plain", icon: Lightbulb },
  prompt: { label: "In the prompt", tone: "good", icon: MessageSquareText },
  workspace: { label: "In the workspace", tone: "good", icon: FileCode },
};

const MOST_SHOWN = 30;
const unknowable = (needs: Need[]) => needs.filter(({ source }) => source.kind === "nowhere").length;

/** Ties each hidden test and criterion to the prompt, and shows what an agent could have learned nowhere. */
export function PromptMapPanel({ task, prompt, map }: { task: string; prompt: string; map: PromptMap }) {
  const [all, setAll] = useState(false);
  const ties: Tie[] = [
    ...map.tests,
    ...map.criteria.map((it) => ({ ...it, name: it.id, file: "rubric.toml", line: null })),
  ];
  ties.sort((a, b) => unknowable(b.needs) - unknowable(a.needs));
  return (
    <Section title="What grading needs" note={ties.length > 0 && ties.length}>
      {ties.length === 0 ? (
        <p className="faint">Add a hidden test or a criterion to see whether an agent could know what it needs.</p>
      ) : (
        <ul className="card rows">
          {ties.slice(0, all ? undefined : MOST_SHOWN).map((tie) => (
            <TieRow key={`${tie.file} ${tie.line} ${tie.name}`} task={task} prompt={prompt} tie={tie} />
          ))}
        </ul>
      )}
      {!all && ties.length > MOST_SHOWN && <Link onPress={() => setAll(true)}>Show all {ties.length}</Link>}
      {map.unread.length > 0 && (
        <p className="faint small prose">Not read, for want of a parser: {map.unread.join(", ")}</p>
      )}
    </Section>
  );
}

interface Tie {
  name: string;
  file: string;
  line: number | null;
  needs: Need[];
  sentence: PromptSpan | null;
}

function TieRow({ task, prompt, tie }: { task: string; prompt: string; tie: Tie }) {
  const [open, setOpen] = useState(false);
  const unknown = unknowable(tie.needs);
  const shown = tie.needs.filter(({ source }) => open || source.kind === "nowhere");
  return (
    <li className="stack tight small">
      <div className="row top">
        <code className="grow">
          <Link onPress={() => goToPlace(task, tie)}>{tie.name}</Link>
        </code>
        {unknown > 0 && <Badge tone="warn">{unknown} unstated</Badge>}
      </div>
      {tie.sentence && <q className="tie soft">{prompt.slice(tie.sentence.from, tie.sentence.to)}</q>}
      {shown.map((need) => (
        <NeedRow key={`${need.kind} ${need.text}`} task={task} need={need} />
      ))}
      {tie.needs.length > unknown && (
        <button type="button" className="row tight faint" aria-expanded={open} onClick={() => setOpen(!open)}>
          Needs {counted(tie.needs.length - unknown, "thing")} an agent can find
          {open ? <ChevronDown /> : <ChevronRight />}
        </button>
      )}
    </li>
  );
}

function NeedRow({ task, need: { text, source } }: { task: string; need: Need }) {
  const look = SOURCES[source.kind];
  return (
    <div className="row top">
      <Glyph look={look} />
      <span className="grow prose">
        <code className="quoted">{text}</code>{" "}
        {source.kind === "workspace" ? (
          <Link
            onPress={() => goToPlace(task, { ...source, file: source.file.replace(/^(workspace\/)?/, "workspace/") })}
          >
            {fileName(source.file)}
          </Link>
        ) : (
          <span className="faint">{source.kind === "inferred" ? source.why : look.label}</span>
        )}
      </span>
    </div>
  );
}
