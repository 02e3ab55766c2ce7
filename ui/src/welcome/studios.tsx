import { Clock, FolderOpen, FolderPlus } from "lucide-react";
import { useState } from "react";
import { reporting } from "../api/queries";
import { FormDialog, openDialog } from "../components/Dialog";
import { Checkbox } from "../components/Fields";
import { PathField } from "../components/PathField";
import { fileName } from "../lib/words";
import type { Command } from "../shell/commands";
import { openStudio, useSession } from "../shell/session";

export const openStudioDialog = (create: boolean) => openDialog(<StudioDialog create={create} />);

function StudioDialog({ create }: { create: boolean }) {
  const [path, setPath] = useState("");
  const [examples, setExamples] = useState(false);
  return (
    <FormDialog
      title={create ? "New studio" : "Open a studio"}
      action={create ? "Create" : "Open"}
      canSubmit={path.trim() !== ""}
      onSubmit={() => openStudio(path.trim(), { create, examples })}
    >
      <PathField
        label="The studio's folder"
        hint={
          create
            ? "It holds tasks and evidence as plain files, and is safe to commit. Your original code stays outside it."
            : "The folder that holds taskwright.toml."
        }
        autoFocus
        value={path}
        onChange={setPath}
      />
      {create && (
        <Checkbox isSelected={examples} onChange={setExamples}>
          Add the example tasks
        </Checkbox>
      )}
    </FormDialog>
  );
}

export function useRecentStudios(): Command[] {
  const session = useSession().data;
  const others = session?.recent.filter((path) => path !== session.studio) ?? [];
  return others.map((path) => ({
    title: fileName(path),
    detail: path,
    icon: Clock,
    run: reporting(() => openStudio(path)),
  }));
}

export function useStudioCommands(): Command[] {
  return [
    { title: "Open a studio…", icon: FolderOpen, shortcut: "mod+o", run: () => openStudioDialog(false) },
    { title: "New studio…", icon: FolderPlus, run: () => openStudioDialog(true) },
    ...useRecentStudios(),
  ];
}
