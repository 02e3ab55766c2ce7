import { LayoutTemplate, ListChecks, Plus, Sparkles } from "lucide-react";
import { useState } from "react";
import { useDraft } from "../api/autosave";
import type { Criterion, CriterionKind, Rubric } from "../api/generated";
import { useRead } from "../api/queries";
import { Button } from "../components/Button";
import { Menu } from "../components/Menu";
import { Empty } from "../components/States";
import { toast } from "../components/Toasts";
import { useLatest, useSettled } from "../lib/hooks";
import { slug, unused } from "../lib/words";
import { useCommands } from "../shell/commands";
import { CriterionCard, KINDS } from "./CriterionCard";
import { newCriterion, rubricDocument, withCriteria } from "./documents";
import { openDrafting, openTemplates } from "./Suggestions";

export function RubricPane({ id, onDisk }: { id: string; onDisk: Rubric }) {
  const [rubric, setRubric] = useDraft(rubricDocument(id), onDisk);
  /** A criterion with no text yet. It joins the file with its first letter. */
  const [blank, setBlank] = useState<Criterion>();
  const [newest, setNewest] = useState<number>();
  const latest = useLatest({ rubric, setRubric });
  const lint = useRead("lint_rubric", { rubric: useSettled(rubric, 600) }, { keep: true }).data ?? [];
  const criteria = blank ? [...rubric.criterion, blank] : rubric.criterion;

  const add = (kind: CriterionKind) => {
    setBlank(withCriteria(rubric, [newCriterion(kind)]).criterion.at(-1));
    setNewest(rubric.criterion.length);
  };
  const edit = (index: number, changed: Criterion) => {
    const others = criteria.toSpliced(index, 1).map((it) => it.id);
    // The id of a criterion that is being written follows its text.
    const follows = index === newest && changed.text !== criteria[index]?.text;
    const named = follows ? { ...changed, id: unused(slug(changed.text, 4) || "criterion", others) } : changed;
    const isBlank = index === rubric.criterion.length;
    if (isBlank) setBlank(named.text.trim() ? undefined : named);
    if (!isBlank || named.text.trim()) setRubric({ criterion: rubric.criterion.toSpliced(index, 1, named) });
  };
  const remove = (index: number) => {
    const removed = rubric.criterion[index];
    setNewest(undefined);
    if (!removed) return setBlank(undefined);
    setRubric({ criterion: rubric.criterion.toSpliced(index, 1) });
    const undo = () =>
      latest.current.setRubric({ criterion: latest.current.rubric.criterion.toSpliced(index, 0, removed) });
    toast(`Removed ${removed.id}`, { undo });
  };

  const commands = [
    ...KINDS.map(({ id: kind }) => ({
      title: `Add a ${kind} criterion`,
      icon: Plus,
      shortcut: `alt+${kind[0]}`,
      run: () => add(kind),
    })),
    { title: "Add criteria from a template…", icon: LayoutTemplate, run: () => openTemplates(id) },
    { title: "Ask a model to draft criteria…", icon: Sparkles, run: () => openDrafting(id) },
  ];
  useCommands("Rubric", commands);

  return (
    <>
      <div className="bar">
        <h2>Rubric</h2>
        <span className="grow faint small number">{criteria.length || ""}</span>
        <Menu label="Add criteria" commands={commands}>
          <Button small variant="ghost" icon={Plus}>
            Add
          </Button>
        </Menu>
      </div>
      {criteria.length === 0 ? (
        <Empty
          icon={ListChecks}
          title="Tests alone decide"
          actions={<Button onPress={() => openTemplates(id)}>Start from a template</Button>}
        >
          Add criteria for what tests cannot see: a warning that should be given, a claim that must be true.
        </Empty>
      ) : (
        <ul className="scroll stack criteria">
          {[...criteria.entries()].map(([index, criterion]) => (
            <CriterionCard
              key={index}
              criterion={criterion}
              findings={lint.filter(({ message }) => message.includes(`\`${criterion.id}\``))}
              autoFocus={criterion === blank}
              onChange={(changed) => edit(index, { ...criterion, ...changed })}
              onRemove={() => remove(index)}
            />
          ))}
        </ul>
      )}
    </>
  );
}
