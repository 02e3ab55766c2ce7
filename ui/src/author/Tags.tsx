import { Sparkles } from "lucide-react";
import * as Aria from "react-aria-components";
import { useDraft } from "../api/autosave";
import type { TaskFile } from "../api/generated";
import { useRead } from "../api/queries";
import { Button } from "../components/Button";
import { Select, TextField } from "../components/Fields";
import { counted, sentence, titled } from "../lib/words";
import { useCommands } from "../shell/commands";
import { settingsDocument } from "./documents";

const STANDARD = ["role", "category", "intent", "edit_mode", "surface", "complexity", "difficulty", "origin"];

/** The title, and a menu for each tag in which the suggested value says why. */
export function Tags({ id, onDisk }: { id: string; onDisk: TaskFile }) {
  const [file, setFile] = useDraft(settingsDocument(id), onDisk);
  const vocabulary = useRead("tag_vocabulary", {}).data ?? {};
  const suggestions = useRead("suggest_tags", { id }).data ?? [];
  const open = suggestions.filter(({ tag }) => !file.tags[tag]);
  const setTags = (tags: Record<string, string>) => setFile({ ...file, tags: { ...file.tags, ...tags } });
  const accept = () => setTags(Object.fromEntries(open.map(({ tag, value }) => [tag, value])));
  useCommands("Author", [
    { title: "Take the suggested tags", icon: Sparkles, disabled: open.length === 0, run: accept },
  ]);

  return (
    <div className="heading-block stack tight">
      <TextField
        hideLabel
        label="Title"
        placeholder="Title"
        value={file.title}
        onChange={(title) => setFile({ ...file, title })}
      />
      <div className="row wrap tight">
        {[...new Set([...STANDARD, ...Object.keys(vocabulary)])].map((tag) => {
          const value = file.tags[tag];
          const suggested = suggestions.find((it) => it.tag === tag);
          const choices = (vocabulary[tag] ?? []).map((it) => ({
            id: it,
            label: it,
            hint: it === suggested?.value ? `Suggested. ${sentence(suggested.reason)}` : undefined,
          }));
          return (
            <Select
              key={tag}
              hideLabel
              label={titled(tag)}
              choices={choices}
              value={value ?? null}
              onChange={(chosen) => setTags({ [tag]: chosen })}
              trigger={
                <Aria.Button className={value ? "tag" : "tag unset"}>
                  <Aria.SelectValue>
                    <span className="faint">{titled(tag)}</span> {value ?? <span className="unseen">not set</span>}
                  </Aria.SelectValue>
                </Aria.Button>
              }
            />
          );
        })}
        {open.length > 0 && (
          <span title={open.map(({ tag, value, reason }) => `${titled(tag)} ${value}: ${reason}`).join("\n")}>
            <Button small variant="ghost" icon={Sparkles} onPress={accept}>
              Take {counted(open.length, "suggestion")}
            </Button>
          </span>
        )}
      </div>
    </div>
  );
}
