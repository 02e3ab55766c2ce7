import { FileCode, FilePlus, Trash2 } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { saveAll } from "../api/autosave";
import type { TaskDraft } from "../api/generated";
import { change, reporting, useRead } from "../api/queries";
import { call } from "../api/shell";
import { Button, IconButton } from "../components/Button";
import { ask } from "../components/Dialog";
import { LineCounts } from "../components/DiffView";
import { FileTree } from "../components/FileTree";
import { Empty } from "../components/States";
import { toast } from "../components/Toasts";
import { useCommands } from "../shell/commands";
import type { Place } from "../shell/route";
import { WORKSPACE } from "./documents";
import { OwnFile, WorkspaceFile } from "./FileView";
import { openWorkingCopy } from "./WorkingCopy";

export function Files({ draft: { id, files, file }, place }: { draft: TaskDraft; place: Place }) {
  const workspace = useRead("workspace_files", { id }).data;
  const solution = useRead("patch_view", { id, path: "solution.patch" }).data;
  const paths = useMemo(() => {
    const solved = new Set([...(workspace ?? []), ...(solution ?? []).map(({ path }) => path)]);
    return [...files, ...[...solved].map((path) => WORKSPACE + path)];
  }, [files, workspace, solution]);
  const [chosen, setChosen] = useState(place);
  useEffect(() => setChosen(place), [place]);
  const path =
    chosen.file ?? files.find((it) => it.startsWith("hidden/")) ?? files.find((it) => it === "solution.patch");
  const changeTo = (it: string) => solution?.find((changed) => WORKSPACE + changed.path === it);

  const create = async (added: string, text = "") => {
    // A snapshot cannot gain a file, so a new one there is part of the solution.
    if (added.startsWith(WORKSPACE) && file?.snapshot)
      await change("save_solved_file", { id, path: added.slice(WORKSPACE.length), text, base: "" });
    else if (!paths.includes(added)) await change("save_task_file", { id, path: added, text, base: null });
    setChosen({ file: added, line: 1 });
  };
  const askForName = () =>
    ask({
      title: "New file",
      label: "Path",
      hint: "Files in hidden/ are laid over the agent's work at grading, so they mirror the workspace's paths.",
      action: "Create",
      mono: true,
      initial: "hidden/",
      onAnswer: create,
    });
  const remove = reporting(async (removed: string) => {
    await saveAll();
    const { text } = await call("read_task_file", { id, path: removed });
    await change("delete_task_file", { id, path: removed });
    setChosen({});
    toast(
      `Deleted ${removed}`,
      text === null ? {} : { undo: () => change("save_task_file", { id, path: removed, text, base: null }) },
    );
  });
  const removable = path !== undefined && path !== "task.toml" && !path.startsWith(WORKSPACE);
  useCommands("Author", [
    { title: "New file…", icon: FilePlus, shortcut: "alt+n", run: askForName },
    { title: "Delete this file", detail: path, icon: Trash2, disabled: !removable, run: () => path && remove(path) },
  ]);

  const ways = (
    <>
      <Button onPress={askForName}>New hidden test</Button>
      <Button onPress={() => openWorkingCopy(id)}>Open in my editor</Button>
    </>
  );
  return (
    <div className="panes">
      <div className="pane side">
        <FileTree
          label="The task's files"
          paths={paths}
          selected={path}
          onSelect={(it) => setChosen({ file: it })}
          actions={<IconButton icon={FilePlus} label="New file" shortcut="alt+n" onPress={askForName} />}
          adorn={(it) => {
            const changed = changeTo(it);
            return changed && <LineCounts {...changed} />;
          }}
        />
      </div>
      <div className="pane">
        {path === undefined ? (
          <Empty icon={FileCode} title="No hidden tests or solution yet" actions={ways}>
            Open a file of the workspace to write the solution in it, or work in your own editor and capture the change.
          </Empty>
        ) : path.startsWith(WORKSPACE) ? (
          <WorkspaceFile
            key={path}
            id={id}
            path={path.slice(WORKSPACE.length)}
            line={chosen.line}
            frozen={!!file?.snapshot}
            changed={changeTo(path)}
            onCopy={reporting(create)}
          />
        ) : (
          <OwnFile
            key={path}
            id={id}
            path={path}
            line={chosen.line}
            onOpen={setChosen}
            onRemove={removable ? () => remove(path) : undefined}
          />
        )}
      </div>
    </div>
  );
}
