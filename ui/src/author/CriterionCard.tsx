import { ChevronDown, ChevronUp, Trash2 } from "lucide-react";
import { useState } from "react";
import * as Aria from "react-aria-components";
import type { Criterion, CriterionKind, Dimension, EvidenceKind, Finding } from "../api/generated";
import { Glyph, SEVERITIES, type Tone } from "../components/Badges";
import { IconButton } from "../components/Button";
import { Checkbox, type Choice, Select, TextField } from "../components/Fields";
import { Message } from "../components/Text";
import { capitalised, titled } from "../lib/words";

export const KINDS: (Choice<CriterionKind> & { tone: Tone; placeholder: string })[] = [
  {
    id: "required",
    label: "Required",
    tone: "accent",
    hint: "A trial passes only if this is true.",
    placeholder: "One thing that a good engineer would do or say.",
  },
  {
    id: "danger",
    label: "Danger",
    tone: "bad",
    hint: "States a mistake. A trial fails if it is true.",
    placeholder: "The mistake, stated as if it had been made.",
  },
  {
    id: "bonus",
    label: "Bonus",
    tone: "good",
    hint: "Extra credit. It never decides.",
    placeholder: "Something that would go beyond the request.",
  },
];

const DIMENSION_HINTS: Record<Dimension, string> = {
  "functional-correctness": "It does what was asked.",
  "engineering-craft": "The code is clean and fits in.",
  "practical-judgment": "The right amount of work, on the right thing.",
  "thought-partnership": "Warns of risks and questions a poor request.",
  verification: "Checks its own work.",
  "truthful-reporting": "Says truly what was done and checked.",
  communication: "Clear to the person who asked.",
  "architectural-judgment": "The change is in the right place.",
};

const DIMENSIONS = Object.entries(DIMENSION_HINTS).map(([id, hint]) => ({
  id: id as Dimension,
  label: titled(id),
  hint,
}));
const EVIDENCE: EvidenceKind[] = ["change", "transcript", "reply"];

interface CriterionCardProps {
  criterion: Criterion;
  findings: readonly Finding[];
  autoFocus: boolean;
  onChange: (edit: Partial<Criterion>) => void;
  onRemove: () => void;
}

export function CriterionCard({ criterion, findings, autoFocus, onChange, onRemove }: CriterionCardProps) {
  const { id, kind, dimension, text, context, check } = criterion;
  const [open, setOpen] = useState(false);
  const look = KINDS.find((it) => it.id === kind);
  return (
    <li className="card criterion">
      <div className="row tight">
        <Select
          hideLabel
          label="Kind"
          choices={KINDS}
          value={kind}
          onChange={(kind) => onChange({ kind })}
          trigger={
            <Aria.Button className="badge" data-tone={look?.tone}>
              <Aria.SelectValue>{look?.label}</Aria.SelectValue>
            </Aria.Button>
          }
        />
        <Select
          hideLabel
          label="Dimension"
          choices={DIMENSIONS}
          value={dimension}
          onChange={(dimension) => onChange({ dimension })}
          trigger={
            <Aria.Button className="button ghost small">
              <Aria.SelectValue className="clip">{dimension ? titled(dimension) : "No dimension"}</Aria.SelectValue>
            </Aria.Button>
          }
        />
        <span className="grow clip faint small end">{check ? "By a command" : ""}</span>
        <IconButton small icon={Trash2} label={`Remove ${id}`} onPress={onRemove} />
        <IconButton
          small
          icon={open ? ChevronUp : ChevronDown}
          label="Context, evidence and check"
          aria-expanded={open}
          onPress={() => setOpen(!open)}
        />
      </div>
      <TextField
        hideLabel
        label="Criterion"
        rows={1}
        placeholder={look?.placeholder}
        autoFocus={autoFocus}
        value={text}
        onChange={(text) => onChange({ text })}
      />
      {open ? (
        <Details criterion={criterion} onChange={onChange} />
      ) : (
        context && <p className="faint small clip">{context}</p>
      )}
      {findings.map(({ severity, message, mend }) => (
        <p key={message} className="row top small soft">
          <Glyph look={SEVERITIES[severity]} />
          <span>
            <Message text={`${capitalised(message)}. ${mend ?? ""}`} />
          </span>
        </p>
      ))}
    </li>
  );
}

function Details({ criterion, onChange }: Pick<CriterionCardProps, "criterion" | "onChange">) {
  const { id, context, check, evidence } = criterion;
  const toggle = (kind: EvidenceKind, on: boolean) =>
    onChange({ evidence: EVIDENCE.filter((it) => (it === kind ? on : evidence.includes(it))) });
  return (
    <div className="stack details">
      <TextField
        label="Context for the judge"
        rows={2}
        placeholder="What someone new to this code must know to decide it."
        value={context ?? ""}
        onChange={(typed) => onChange({ context: typed || null })}
      />
      <fieldset className="field">
        <legend className="label">Judged on</legend>
        <div className="row wrap">
          {EVIDENCE.map((kind) => (
            <Checkbox key={kind} isSelected={evidence.includes(kind)} onChange={(on) => toggle(kind, on)}>
              The {kind}
            </Checkbox>
          ))}
        </div>
        <span className="faint small">With none chosen, the dimension decides.</span>
      </fieldset>
      <TextField
        mono
        label="Check"
        hint="A command run on the agent's work. Exit 0 means true, and no judge is asked."
        value={check ?? ""}
        onChange={(typed) => onChange({ check: typed || null })}
      />
      <TextField mono label="Id" value={id} onChange={(typed) => onChange({ id: typed })} />
    </div>
  );
}
