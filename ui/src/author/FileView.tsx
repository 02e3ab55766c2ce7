import { Trash2 } from "lucide-react";
import { useMemo, useState } from "react";
import { useDraft } from "../api/autosave";
import type { DiffFile, FileText } from "../api/generated";
import { useRead } from "../api/queries";
import { Button, IconButton } from "../components/Button";
import { DiffView } from "../components/DiffView";
import { Editor, type Underline } from "../components/editor/Editor";
import { Segments } from "../components/Fields";
import { ErrorNote, Loaded, NotText } from "../components/States";
import { sentence } from "../lib/words";
import type { Place } from "../shell/route";
import { textDocument, WORKSPACE } from "./documents";

interface FileProps {
  id: string;
  path: string;
  line?: number;
}

interface WorkspaceFileProps extends FileProps {
  /** The workspace is a snapshot, which only de-identification changes. */
  frozen: boolean;
  /** What the solution does to it. */
  changed: DiffFile | undefined;
  onCopy: (path: string, text: string) => void;
}

const MOMENTS = [
  { id: "start", label: "At the start" },
  { id: "solved", label: "With the solution" },
] as const;

export function WorkspaceFile({ id, path, line, frozen, changed, onCopy }: WorkspaceFileProps) {
  const [moment, setMoment] = useState<"start" | "solved">(changed ? "solved" : "start");
  const solved = moment === "solved";
  const editable = solved || !frozen;
  const named = solved || frozen ? path : WORKSPACE + path;
  const file = useRead(solved ? "read_solved_file" : frozen ? "read_workspace_file" : "read_task_file", {
    id,
    path: named,
  });
  const text = file.data?.text;
  const about = solved ? "Typing rewrites solution.patch" : frozen ? "Read-only" : "The agent sees this";
  return (
    <>
      <div className="bar">
        <code className="clip">{path}</code>
        <span className="grow clip faint small">{about}</span>
        <Segments label="Version" choices={MOMENTS} value={moment} onChange={setMoment} />
        {typeof text === "string" && /test|spec/i.test(path) && (
          <Button small onPress={() => onCopy(`hidden/${path}`, text)}>
            Copy to hidden
          </Button>
        )}
      </div>
      <Loaded key={moment} query={file}>
        {(it) =>
          editable || it.text === null ? (
            <Editing id={id} file={it} line={line} solved={solved} />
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
  { id: "text", label: "Patch text" },
] as const;

const ROLES: [RegExp, string][] = [
  [/^hidden\//, "Laid over the agent's work at grading"],
  [/^solution\.patch$/, "The reference change, which must pass"],
  [/^attempts\/good\//, "Another right solution, which must pass"],
  [/^attempts\/bad\//, "A plausible wrong solution, which must fail"],
  [/^answer\.md$/, "The reference reply"],
  [/^prompt\.md$/, "The agent sees this"],
];

interface OwnFileProps extends FileProps {
  onOpen: (place: Place) => void;
  onRemove?: () => void;
}

export function OwnFile({ id, path, line, onOpen, onRemove }: OwnFileProps) {
  const file = useRead("read_task_file", { id, path });
  const isPatch = path.endsWith(".patch");
  const [form, setForm] = useState<"diff" | "text">(isPatch && !line ? "diff" : "text");
  const diff = useRead("patch_view", form === "diff" ? { id, path } : null);
  const edit = ({ path: changed, hunks }: DiffFile) =>
    onOpen({ file: WORKSPACE + changed, line: hunks[0]?.lines.find(({ kind }) => kind === "added")?.new ?? 1 });
  return (
    <>
      <div className="bar">
        <code className="clip">{path}</code>
        <span className="grow clip faint small">{ROLES.find(([pattern]) => pattern.test(path))?.[1]}</span>
        {isPatch && <Segments label="Form" choices={FORMS} value={form} onChange={setForm} />}
        {onRemove && <IconButton icon={Trash2} label={`Delete ${path}`} onPress={onRemove} />}
      </div>
      {form === "diff" ? (
        <Loaded query={diff}>
          {(files) => <DiffView label={path} files={files} onEdit={path === "solution.patch" ? edit : undefined} />}
        </Loaded>
      ) : (
        <Loaded query={file}>{(it) => <Editing id={id} file={it} line={line} />}</Loaded>
      )}
    </>
  );
}

function Editing({ id, file, line, solved }: { id: string; file: FileText; line?: number; solved?: boolean }) {
  const { path, text, size, error } = file;
  const [value, setValue] = useDraft(textDocument(id, path, solved), text ?? "");
  const findings = useRead("task_status", { id }).data?.findings;
  const underlines = useMemo(() => {
    const here = (findings ?? []).filter((it) => it.file === path && !it.waived && it.code !== "invalid-task");
    return [...(error ? [{ ...error, severity: "blocker" }] : []), ...here].flatMap(
      ({ line: at, message, severity }): Underline[] =>
        at === null ? [] : [{ at, message: sentence(message), severity: severity === "blocker" ? "error" : "warning" }],
    );
  }, [error, findings, path]);
  if (text === null) return <NotText bytes={size} />;
  return (
    <>
      <Editor label={path} path={path} value={value} line={line} underlines={underlines} onChange={setValue} />
      {error && <ErrorNote error={{ ...error, file: path }} />}
    </>
  );
}
