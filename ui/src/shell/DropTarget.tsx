import { FolderInput } from "lucide-react";
import { useEffect, useState } from "react";
import { on } from "../api/shell";
import { Empty } from "../components/States";
import { useLatest } from "../lib/hooks";

/** Makes the whole window a place to drop a folder or a file. */
export function DropTarget({ title, hint, onDrop }: { title: string; hint: string; onDrop: (path: string) => void }) {
  const [over, setOver] = useState(false);
  const drop = useLatest(onDrop);
  useEffect(() => {
    const stops = [
      on("tauri://drag-enter", ({ paths }) => setOver(paths.length > 0)),
      on("tauri://drag-leave", () => setOver(false)),
      on("tauri://drag-drop", ({ paths: [path] }) => {
        setOver(false);
        if (path) drop.current(path);
      }),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }, [drop]);
  if (!over) return null;
  return (
    <div className="drop">
      <Empty icon={FolderInput} tone="accent" title={title}>
        {hint}
      </Empty>
    </div>
  );
}
