/** Criteria and wordings that come from a template or a model. Nothing joins the task until the author takes it. */

import { Languages, Sparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Criterion } from "../api/generated";
import { runJob } from "../api/jobs";
import { useRead } from "../api/queries";
import { Badge } from "../components/Badges";
import { FormDialog, openDialog } from "../components/Dialog";
import { Checkbox, Select, TextField } from "../components/Fields";
import { Banner } from "../components/States";
import { toast } from "../components/Toasts";
import { counted, titled } from "../lib/words";
import { JudgeDialog } from "../settings/JudgeDialog";
import type { Command } from "../shell/commands";
import { KINDS } from "./CriterionCard";
import { addCriteria } from "./documents";

export const openTemplates = (id: string) => openDialog(<Templates id={id} />);

function Templates({ id }: { id: string }) {
  const templates = useRead("rubric_templates", {}).data ?? [];
  const [name, setName] = useState<string>();
  const chosen = templates.find((it) => it.name === name) ?? templates[0];
  const choices = templates.map((it) => ({ id: it.name, label: titled(it.name), hint: it.about }));
  return (
    <Offered id={id} title="Criteria from a template" criteria={chosen?.criteria ?? []}>
      <Select label="Template" hint={chosen?.about} choices={choices} value={chosen?.name ?? null} onChange={setName} />
    </Offered>
  );
}

export function openDrafting(id: string) {
  const draft = async () => {
    const { model, value } = await runJob(
      "draft_criteria",
      { id },
      { topic: `draft:${id}`, title: "Drafting criteria" },
    );
    openDialog(
      <Offered id={id} title="Drafted criteria" criteria={value}>
        <Banner tone="info">Written by {model}. Keep only what you would stand behind.</Banner>
      </Offered>,
    );
  };
  openDialog(
    <JudgeDialog title="Draft criteria" sends="the prompt, the rubric and the reference solution" onAsk={draft} />,
  );
}

interface OfferedProps {
  id: string;
  title: string;
  criteria: Criterion[];
  children: ReactNode;
}

function Offered({ id, title, criteria, children }: OfferedProps) {
  const [declined, setDeclined] = useState<string[]>([]);
  const taken = criteria.filter((it) => !declined.includes(it.id));
  const what = counted(taken.length, "criterion", "criteria");
  const add = async () => toast(`Added ${what}`, { undo: await addCriteria(id, taken) });
  return (
    <FormDialog title={title} action={`Add ${what}`} canSubmit={taken.length > 0} onSubmit={add}>
      {children}
      <ul className="card rows offered">
        {criteria.map(({ id: name, kind, text }) => (
          <li key={name}>
            <Checkbox
              isSelected={!declined.includes(name)}
              onChange={(on) => setDeclined(on ? declined.filter((it) => it !== name) : [...declined, name])}
            >
              <span className="grow">{text}</span>
              <Badge tone={KINDS.find((it) => it.id === kind)?.tone}>{titled(kind)}</Badge>
            </Checkbox>
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}

export function restateCommands(id: string, role: string, onTake: (text: string) => void): Command[] {
  const restate = (language: "english" | "chinese") => () => {
    const ask = async () => {
      const suggested = await runJob(
        "restate_prompt",
        { id, role, language },
        { topic: `restate:${id}`, title: "Restating the prompt" },
      );
      openDialog(<Restated {...suggested} onTake={onTake} />);
    };
    openDialog(<JudgeDialog title="Restate the prompt" sends="the prompt" onAsk={ask} />);
  };
  return [
    { title: `Restate the prompt as ${role}…`, icon: Sparkles, run: restate("english") },
    { title: "Restate the prompt in Chinese…", icon: Languages, run: restate("chinese") },
  ];
}

function Restated({ model, value, onTake }: { model: string; value: string; onTake: (text: string) => void }) {
  const [text, setText] = useState(value);
  return (
    <FormDialog title="The prompt, restated" action="Use it" onSubmit={() => onTake(text)}>
      <TextField
        autoFocus
        rows={6}
        label={`Written by ${model}`}
        hint="Undo in the editor brings yours back."
        value={text}
        onChange={setText}
      />
    </FormDialog>
  );
}
