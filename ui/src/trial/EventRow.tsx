import { Bot, Brain, CornerDownRight, Info, Terminal, User } from "lucide-react";
import type { TranscriptEvent } from "../api/generated";
import { useRead } from "../api/queries";
import { Badge } from "../components/Badges";
import { Link } from "../components/Button";
import { Dialog, openDialog } from "../components/Dialog";
import { Editor } from "../components/editor/Editor";
import { Loaded } from "../components/States";
import { Marked } from "../components/Text";
import { counted } from "../lib/words";

const KINDS = {
  prompt: { icon: User, label: "Prompt" },
  message: { icon: Bot, label: "Agent" },
  thinking: { icon: Brain, label: "Thinking" },
  "tool-call": { icon: Terminal, label: "Tool call" },
  "tool-result": { icon: CornerDownRight, label: "Result" },
  notice: { icon: Info, label: "Notice" },
};

function textOf(event: TranscriptEvent): string {
  if (event.kind === "tool-result") return event.output;
  if (event.kind !== "tool-call") return event.text;
  const { input } = event;
  if (typeof input !== "object" || input === null) return String(input);
  const fields = Object.entries(input).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return fields.map(([name, value]) => (name === "command" || name === "cmd" ? value : `${name}: ${value}`)).join("\n");
}

interface EventRowProps {
  dir: string;
  index: number;
  event: TranscriptEvent;
  /** The text is only the start of a long one. */
  cut: boolean;
  open: boolean;
  query: string;
  onToggle: () => void;
}

export function EventRow({ dir, index, event, cut, open, query, onToggle }: EventRowProps) {
  const { icon: Icon, label } = KINDS[event.kind];
  const text = textOf(event).trimEnd();
  const whole = cut && <Link onPress={() => openDialog(<Whole dir={dir} index={index} />)}>Show all of it</Link>;
  if (event.kind === "prompt" || event.kind === "message" || event.kind === "notice") {
    return (
      <div className={`row top said ${event.kind}`}>
        <Icon role="img" aria-label={label} />
        <p className="grow prose">
          <Marked text={text} query={query} /> {whole}
        </p>
      </div>
    );
  }
  const lines = text.split("\n");
  return (
    <>
      <button type="button" className={`row folded ${event.kind}`} aria-expanded={open} onClick={onToggle}>
        <Icon role="img" aria-label={label} />
        {event.kind === "tool-call" && <span className="faint small fixed">{event.tool}</span>}
        {event.kind === "tool-result" && event.is_error && <Badge tone="bad">Error</Badge>}
        <span className={event.kind === "thinking" ? "grow clip" : "grow clip mono"}>
          {lines[0]?.slice(0, 300) || "No output"}
        </span>
        {lines.length > 1 && <span className="faint small number">{counted(lines.length, "line")}</span>}
      </button>
      {open && text && (
        <pre className="output">
          <Marked text={text} query={query} /> {whole}
        </pre>
      )}
    </>
  );
}

function Whole({ dir, index }: { dir: string; index: number }) {
  return (
    <Dialog wide title={`Event ${index + 1}`}>
      <Loaded query={useRead("transcript_event", { dir, index })}>
        {(event) => <Editor label="The whole event" path="event.txt" value={textOf(event)} />}
      </Loaded>
    </Dialog>
  );
}
