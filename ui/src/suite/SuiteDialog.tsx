import { Square, SquareCheck } from "lucide-react";
import { useState } from "react";
import type { SuiteSettings } from "../api/generated";
import { useRead } from "../api/queries";
import { useTaskRows } from "../api/rows";
import { VerdictBadge } from "../components/Badges";
import { Button } from "../components/Button";
import { FormDialog } from "../components/Dialog";
import { SearchField, TextField } from "../components/Fields";
import { VirtualList } from "../components/VirtualList";
import { counted } from "../lib/words";
import { fits } from "../library/filter";
import { editSettings, without } from "../settings/document";

interface SuiteDialogProps {
  was?: string;
  given?: SuiteSettings;
  onSaved: (name: string) => void;
}

export function SuiteDialog({ was, given, onSaved }: SuiteDialogProps) {
  const [name, setName] = useState(was ?? "");
  const [tasks, setTasks] = useState(new Set(given?.tasks));
  const [query, setQuery] = useState("");
  const [cursor, setCursor] = useState(0);
  const rows = (useTaskRows().data ?? []).filter((row) => !row.archived && fits(row, query));
  const existing = useRead("settings", {}).data?.suites ?? {};
  const taken = name !== was && name in existing;
  const toggle = (index: number) => {
    const id = rows[index]?.id;
    const next = new Set(tasks);
    if (id && !next.delete(id)) next.add(id);
    setTasks(next);
  };
  const save = async () => {
    const suite = { description: null, target: {}, ...given, tasks: [...tasks].sort() };
    await editSettings(({ suites }) => ({ suites: { ...without(suites, was), [name.trim()]: suite } }));
    onSaved(name.trim());
  };
  return (
    <FormDialog
      wide
      title={was ? `The tasks of ${was}` : "New suite"}
      action={`Save with ${counted(tasks.size, "task")}`}
      canSubmit={name.trim() !== "" && !taken}
      onSubmit={save}
    >
      <TextField
        mono
        autoFocus
        label="Name"
        isInvalid={taken}
        hint={taken && "Another suite has this name."}
        value={name}
        onChange={setName}
      />
      <div className="card pane framed">
        <div className="bar">
          <SearchField label="Filter by title, verdict or tag" value={query} onChange={setQuery} />
          <Button small onPress={() => setTasks(new Set([...tasks, ...rows.map(({ id }) => id)]))}>
            Add all {rows.length}
          </Button>
        </div>
        <VirtualList
          label="Tasks"
          count={rows.length}
          rowHeight={32}
          selected={Math.min(cursor, rows.length - 1)}
          onSelect={setCursor}
          onOpen={toggle}
          onKeyDown={({ key }) => key === " " && toggle(cursor)}
        >
          {(index) =>
            rows[index] && (
              <>
                {tasks.has(rows[index].id) ? (
                  <SquareCheck data-tone="accent" role="img" aria-label="In the suite" />
                ) : (
                  <Square className="faint" />
                )}
                <span className="grow clip">{rows[index].title}</span>
                <VerdictBadge verdict={rows[index].verdict} />
              </>
            )
          }
        </VirtualList>
      </div>
    </FormDialog>
  );
}
