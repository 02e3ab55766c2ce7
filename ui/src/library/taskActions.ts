import { Archive, ArchiveRestore, Copy } from "lucide-react";
import type { TaskRow } from "../api/generated";
import { change, reporting } from "../api/queries";
import { toast } from "../components/Toasts";
import { counted } from "../lib/words";
import type { Command } from "../shell/commands";
import type { NextStep } from "../shell/nextStep";
import { go } from "../shell/route";

const STEPS = {
  author: { title: "Write the task", screen: "author" },
  mend: { title: "Mend", screen: "author" },
  validate: { title: "Validate", screen: "validate" },
  "add-agent": { title: "Add an agent", screen: "settings" },
  harden: { title: "Make it harder", screen: "author" },
  export: { title: "Export", screen: "export" },
} as const;

export function nextStepOf({ id, next }: TaskRow): NextStep & { screen: string } {
  const { title, screen } = STEPS[next];
  return { title, screen, run: () => go(screen === "settings" ? { screen } : { screen, task: id }) };
}

export function taskCommands({ id, title, archived }: TaskRow): Command[] {
  const duplicate = async () => {
    const copy = await change("duplicate_task", { id, new_id: null });
    go({ screen: "author", task: copy });
    toast(`This is the copy, ${copy}`);
  };
  const archive = async () => {
    await change("archive_task", { id, archived: !archived });
    toast(`${archived ? "Restored" : "Archived"} “${title}”`, { undo: () => change("archive_task", { id, archived }) });
  };
  return [
    { title: "Duplicate the task", icon: Copy, shortcut: "mod+d", run: reporting(duplicate) },
    {
      title: archived ? "Restore the task" : "Archive the task",
      icon: archived ? ArchiveRestore : Archive,
      shortcut: "mod+shift+e",
      run: reporting(archive),
    },
  ];
}

export const addExamples = reporting(async () => {
  const added = await change("add_examples", {});
  toast(added.length ? `Added ${counted(added.length, "example")}` : "The studio has every example already");
});
