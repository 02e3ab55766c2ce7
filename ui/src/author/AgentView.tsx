import { Eye } from "lucide-react";
import { useMemo, useState } from "react";
import { useRead } from "../api/queries";
import { Editor } from "../components/editor/Editor";
import { FileTree } from "../components/FileTree";
import { Banner, Loaded, NotText } from "../components/States";
import { counted } from "../lib/words";
import { WORKSPACE } from "./documents";

const PROMPT = "prompt.md";

/** The prompt and the starting files, and nothing else. */
export function AgentView({ id }: { id: string }) {
  const [path, setPath] = useState(PROMPT);
  const workspace = useRead("workspace_files", { id }).data;
  const paths = useMemo(() => [PROMPT, ...(workspace ?? []).map((it) => WORKSPACE + it)], [workspace]);
  const file = useRead(path === PROMPT ? "read_task_file" : "read_workspace_file", {
    id,
    path: path.replace(WORKSPACE, ""),
  });
  return (
    <>
      <Banner tone="accent" icon={Eye}>
        The agent gets this prompt and {counted(paths.length - 1, "file")} with no history. It sees no title, tag,
        rubric, hidden test or solution.
      </Banner>
      <div className="panes">
        <div className="pane side">
          <FileTree label="What the agent gets" paths={paths} selected={path} onSelect={setPath} />
        </div>
        <div className="pane">
          <Loaded query={file}>
            {({ text, exists, size }) =>
              text === null && exists ? (
                <NotText bytes={size} />
              ) : (
                <Editor prose={path === PROMPT} label={path} path={path} value={text ?? ""} />
              )
            }
          </Loaded>
        </div>
      </div>
    </>
  );
}
