import { FileCode, FilePlus, FileQuestion, Lock, Trash2 } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { saveAll, useDraft } from "../api/autosave";
import type { FileText, TaskDraft } from "../api/generated";
import { change, reporting, useRead } from "../api/queries";
import { call } from "../api/shell";
import { Badge } from "../components/Badges";
import { Button, IconButton } from "../components/Button";
import { ask } from "../components/Dialog";
import { DiffView } from "../components/DiffView";
import { Editor, type Underline } from "../components/editor/Editor";
import { Segments } from "../components/Fields";
import { FileTree } from "../components/FileTree";
import { Empty, ErrorNote, Loaded } from "../components/States";
import { toast } from "../components/Toasts";
import { sentence, size } from "../lib/words";
import { useCommands } from "../shell/commands";
import type { Place } from "../shell/route";
import { textDocument, WORKSPACE } from "./documents";
import { openWorkingCopy } from "./WorkingCopy";

export function Files({ draft: { id, files, file }, place }: { draft: TaskDraft; place: Place }) {
  const workspace = useRead("workspace_files", { id }).data;
  const paths = useMemo(() => [...files, ...(workspace ?? []).map((path) => WORKSPACE + path)], [files, workspace]);
  const [chosen, setChosen] = useState(place);
  useEffect(() => setChosen(place), [place]);
  const path =
    chosen.file ?? files.find((it) => it.startsWith("hidden/")) ?? files.find((it) => it === "solution.patch");

  const create = async (added: string, text: string) => {
    if (!paths.includes(added)) await change("save_task_file", { id, path: added, text, base: null });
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
      onAnswer: (added) => create(added, ""),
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
  useCommands("Author", [{ title: "New file…", icon: FilePlus, shortcut: "alt+n", run: askForName }]);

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
        />
      </div>
      <div className="pane">
        {path === undefined ? (
          <Empty icon={FileCode} title="No hidden tests or solution yet" actions={ways}>
            Write them here, or make the change in your own editor and capture it.
          </Empty>
        ) : path.startsWith(WORKSPACE) && file?.snapshot ? (
          <SnapshotFile id={id} path={path.slice(WORKSPACE.length)} line={chosen.line} onCopy={reporting(create)} />
        ) : (
          <OwnFile key={path} id={id} path={path} line={chosen.line} onRemove={() => remove(path)} />
        )}
      </div>
    </div>
  );
}

export const NotText = ({ bytes }: { bytes: number }) => (
  <Empty icon={FileQuestion} title="This file cannot be shown">
    It is not text, or it is too large ({size(bytes)}).
  </Empty>
);

interface FileProps {
  id: string;
  path: string;
  line?: number;
}

function SnapshotFile({ id, path, line, onCopy }: FileProps & { onCopy: (path: string, text: string) => void }) {
  const file = useRead("read_workspace_file", { id, path });
  const text = file.data?.text;
  return (
    <>
      <div className="bar">
        <code className="clip">{path}</code>
        <Badge icon={Lock}>Snapshot</Badge>
        <span className="grow" />
        {typeof text === "string" && (
          <Button small onPress={() => onCopy(`hidden/${path}`, text)}>
            Edit as a hidden test
          </Button>
        )}
      </div>
      <Loaded query={file}>
        {(it) =>
          it.text === null ? (
            <NotText bytes={it.size} />
          ) : (
            <Editor label={path} path={path} value={it.text} line={line} />
          )
        }
      </Loaded>
    </>
  );
}

const FORMS = [
  { id: "diff", label: "Diff" },
  { id: "text", label: "Edit" },
] as const;

const ROLES: [RegExp, string][] = [
  [/^hidden\//, "Laid over the agent's work at grading"],
  [/^solution\.patch$/, "The reference change, which must pass"],
  [/^attempts\/good\//, "Another right solution, which must pass"],
  [/^attempts\/bad\//, "A plausible wrong solution, which must fail"],
  [/^answer\.md$/, "The reference reply"],
  [/^(workspace\/|prompt\.md$)/, "The agent sees this"],
];

function OwnFile({ id, path, line, onRemove }: FileProps & { onRemove: () => void }) {
  const file = useRead("read_task_file", { id, path });
  const isPatch = path.endsWith(".patch");
  const [form, setForm] = useState<"diff" | "text">(isPatch && !line ? "diff" : "text");
  const diff = useRead("patch_view", form === "diff" ? { id, path } : null);
  return (
    <>
      <div className="bar">
        <code className="clip">{path}</code>
        <span className="grow clip faint small">{ROLES.find(([pattern]) => pattern.test(path))?.[1]}</span>
        {isPatch && <Segments label="Form" choices={FORMS} value={form} onChange={setForm} />}
        {path !== "task.toml" && <IconButton icon={Trash2} label={`Delete ${path}`} onPress={onRemove} />}
      </div>
      {form === "diff" ? (
        <Loaded query={diff}>{(files) => <DiffView label={path} files={files} />}</Loaded>
      ) : (
        <Loaded query={file}>
          {(it) =>
            it.text === null && it.exists ? <NotText bytes={it.size} /> : <Editing id={id} file={it} line={line} />
          }
        </Loaded>
      )}
    </>
  );
}

function Editing({ id, file: { path, text, error }, line }: { id: string; file: FileText; line?: number }) {
  const [value, setValue] = useDraft(textDocument(id, path), text ?? "");
  const findings = useRead("task_status", { id }).data?.findings;
  const underlines = useMemo(() => {
    const faults = [
      ...(error ? [{ ...error, severity: "blocker" }] : []),
      ...(findings ?? []).filter((it) => it.file === path && !it.waived && it.code !== "invalid-task"),
    ];
    return faults.flatMap(({ line: at, message, severity }): Underline[] =>
      at === null ? [] : [{ at, message: sentence(message), severity: severity === "blocker" ? "error" : "warning" }],
    );
  }, [error, findings, path]);
  return (
    <>
      <Editor label={path} path={path} value={value} line={line} underlines={underlines} onChange={setValue} />
      {error && <ErrorNote error={{ ...error, file: path }} />}
    </>
  );
}
