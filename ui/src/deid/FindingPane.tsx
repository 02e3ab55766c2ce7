import { ArrowRight, Eye, EyeOff, Pencil } from "lucide-react";
import { useState } from "react";
import type { Decision, Occurrence, PrivateFinding } from "../api/generated";
import { change, reporting, useRead } from "../api/queries";
import { Badge, LookBadge } from "../components/Badges";
import { Button, IconButton } from "../components/Button";
import { ask } from "../components/Dialog";
import { Scroll } from "../components/Layout";
import { Banner, Loaded } from "../components/States";
import { Sentence } from "../components/Text";
import { toast } from "../components/Toasts";
import { useSettled } from "../lib/hooks";
import { counted } from "../lib/words";
import { useCommands } from "../shell/commands";
import { undo, useDecision } from "./decisions";
import { Picture } from "./Gallery";
import { ALL_DECISIONS, DECISIONS, isFile, KINDS, verbOf } from "./kinds";

interface FindingPaneProps {
  name: string;
  finding: PrivateFinding;
  onDecide: (decision: Decision) => void;
}

export function FindingPane({ name, finding, onDecide }: FindingPaneProps) {
  const { id, kind, value, masked, replacement, why, risk, count, files, recommended } = finding;
  const decision = useDecision(finding);
  const [revealedId, setRevealedId] = useState<string>();
  if (revealedId !== undefined && revealedId !== id) setRevealedId(undefined);
  const revealed = revealedId === id;
  const secret = useRead("deid_reveal", revealed ? { name, id } : null).data;
  // Someone who is racing down the queue is not kept waiting for the context of each finding that they pass.
  const resting = useSettled(id, 150) === id;

  const reveal = {
    title: revealed ? "Mask the value" : "Reveal the value",
    icon: revealed ? EyeOff : Eye,
    shortcut: "v",
    run: () => setRevealedId(revealed ? undefined : id),
  };
  const rename = {
    title: "Edit the pseudonym…",
    icon: Pencil,
    shortcut: "e",
    run: () => askForPseudonym(name, finding),
  };
  const renamable = replacement !== null && !isFile(kind);
  useCommands("De-identify", [
    { ...reveal, disabled: !masked },
    { ...rename, disabled: !renamable },
  ]);

  return (
    <div className="pane">
      <div className="finding stack">
        <div className="row">
          <Badge icon={KINDS[kind].icon}>{KINDS[kind].label}</Badge>
          <span className="grow faint small">
            {count > 0 ? `${counted(count, "occurrence")} in ${counted(files, "file")}` : "In no file as it stands"}
          </span>
          {decision && <LookBadge look={DECISIONS[decision]} />}
        </div>
        <div className="row">
          <h2 className="value clip" title={value}>
            {secret ?? value}
          </h2>
          {masked && <IconButton small {...reveal} label={reveal.title} onPress={reveal.run} />}
          {renamable && (
            <>
              <ArrowRight className="faint" />
              <span
                className="value clip toned"
                data-tone={decision === "keep" || decision === "drop" ? "plain" : "good"}
              >
                {replacement}
              </span>
              <IconButton small {...rename} label="Edit the pseudonym" onPress={rename.run} />
            </>
          )}
        </div>
        <p className="soft">
          <Sentence text={`It ${why}`} />
        </p>
        {risk && (
          <Banner tone="warn">
            <Sentence text={risk} />
          </Banner>
        )}
        <div className="row wrap">
          {ALL_DECISIONS.map((it) => (
            <Button
              key={it}
              icon={DECISIONS[it].icon}
              shortcut={DECISIONS[it].key}
              aria-pressed={it === decision}
              onPress={() => onDecide(it)}
            >
              {it === "drop" ? `Drop ${files === 1 ? "the file" : counted(files, "file")}` : verbOf(it, kind)}
              {it === recommended && <span className="advised small">advised</span>}
            </Button>
          ))}
        </div>
      </div>
      {kind === "image" ? (
        <div className="picture whole">
          <Picture name={name} finding={finding} />
        </div>
      ) : (
        resting && <Occurrences key={id} name={name} id={id} reveal={revealed} kept={decision === "keep"} />
      )}
    </div>
  );
}

function askForPseudonym(name: string, { id, replacement }: PrivateFinding) {
  ask({
    title: "Edit the pseudonym",
    label: "Pseudonym",
    hint: "Each spelling in the code follows this one.",
    action: "Use it",
    mono: true,
    initial: replacement ?? "",
    onAnswer: (pseudonym) => change("deid_set_pseudonym", { name, id, pseudonym }),
  });
}

const BATCH = 20;

function Occurrences({ name, id, reveal, kept }: { name: string; id: string; reveal: boolean; kept: boolean }) {
  const [limit, setLimit] = useState(BATCH);
  const page = useRead("deid_occurrences", { name, id, offset: 0, limit, reveal }, { keep: true });
  const keepAt = reporting(async (file: string, line: number) => {
    await change("deid_keep_at", { name, file, line });
    toast(`Line ${line} of ${file} stays as it is`, { undo: () => undo(name) });
  });
  return (
    <Loaded query={page}>
      {({ total, items }) => (
        <Scroll label="Occurrences, before and after">
          <div className="pad stack">
            {[...items.entries()].map(([at, it]) => (
              <Context key={at} occurrence={it} kept={kept} onKeep={keepAt} />
            ))}
            {total > items.length && (
              <Button onPress={() => setLimit(limit + 5 * BATCH)}>
                Show more of the {counted(total, "occurrence")}
              </Button>
            )}
          </div>
        </Scroll>
      )}
    </Loaded>
  );
}

interface ContextProps {
  occurrence: Occurrence;
  kept: boolean;
  onKeep: (file: string, line: number) => void;
}

function Context({ occurrence: { file, inside, line, lead, before, after, trail }, kept, onKeep }: ContextProps) {
  const above = lead.split("\n");
  const start = above.pop();
  const [end, ...below] = trail.split("\n");
  const changes = !kept && before !== after;
  const plain = (lines: string[]) =>
    lines.join("").trim() && <div className="context-line faint">{lines.join("\n")}</div>;
  const marked = (text: string, tone: string, sign: string) => (
    <div className="context-line" data-tone={tone} data-sign={sign}>
      {start}
      <mark>{text}</mark>
      {end}
    </div>
  );
  return (
    <div className="card occurrence">
      <div className="row small">
        <span className="grow clip soft">
          {[file, ...inside].join(" › ")}
          <span className="faint">{line !== null && `:${line}`}</span>
        </span>
        {changes && line !== null && (
          <Button small variant="ghost" onPress={() => onKeep(file, line)}>
            Keep this one
          </Button>
        )}
      </div>
      {plain(above)}
      {changes ? marked(before, "bad", "−") : marked(before, "info", "")}
      {changes && marked(after, "good", "+")}
      {plain(below)}
    </div>
  );
}
