import { FileCode } from "lucide-react";
import { useMemo, useState } from "react";
import type { ExportFormat, ExportSide } from "../api/generated";
import { useRead } from "../api/queries";
import { Editor } from "../components/editor/Editor";
import { Segments } from "../components/Fields";
import { FileTree } from "../components/FileTree";
import { Empty, Loaded, NotText } from "../components/States";

const SIDES = [
  { id: "agent", label: "Agent side", about: "The agent can read all of this." },
  { id: "grader", label: "Grader side", about: "The agent never sees these." },
  { id: "about", label: "About", about: "For whoever runs the task." },
] as const;

/** Only names are read, and the tree draws those in view. */
const EVERY_FILE = 1_000_000;

/** The exact files that an export writes. */
export function Preview({ id, format }: { id: string; format: ExportFormat }) {
  const [side, setSide] = useState<ExportSide>("agent");
  const [chosen, setChosen] = useState<string>();
  const preview = useRead("export_preview", { id, format, side, offset: 0, limit: EVERY_FILE }, { keep: true });
  const paths = useMemo(() => preview.data?.files.map(({ path }) => path) ?? [], [preview.data]);
  const path = paths.find((it) => it === chosen) ?? paths.find((it) => !it.includes("/")) ?? paths[0];
  const file = useRead("read_export_file", path ? { id, format, path } : null);
  return (
    <Loaded query={preview}>
      {({ counts }) => (
        <>
          <div className="bar views">
            <Segments
              label="Side"
              choices={SIDES.map((it) => ({ ...it, count: counts[it.id] }))}
              value={side}
              onChange={setSide}
            />
            <span className="faint small clip">{SIDES.find((it) => it.id === side)?.about}</span>
          </div>
          <div className="panes">
            <div className="pane side">
              <FileTree label="Exported files" paths={paths} selected={path} onSelect={setChosen} />
            </div>
            <div className="pane">
              {path && (
                <div className="bar">
                  <code className="clip">{path}</code>
                </div>
              )}
              {path ? (
                <Loaded query={file}>
                  {({ text, size }) =>
                    text === null ? <NotText bytes={size} /> : <Editor label={path} path={path} value={text} />
                  }
                </Loaded>
              ) : (
                <Empty icon={FileCode} title="This side has no files" />
              )}
            </div>
          </div>
        </>
      )}
    </Loaded>
  );
}
