import { Database, Search } from "lucide-react";
import { type KeyboardEvent, useId, useState } from "react";
import * as Aria from "react-aria-components";
import { useTaskRows } from "../api/rows";

import { VERDICTS } from "../components/Badges";
import { Keys } from "../components/Button";
import { closeDialog, Dialog, Modal, openDialog } from "../components/Dialog";

import { Scroll, Section } from "../components/Layout";
import { CommandLabel } from "../components/Menu";
import { hasWords } from "../lib/words";
import { useSources } from "../source/sources";
import { type Command, type CommandGroup, useCommandGroups } from "./commands";
import { go } from "./route";

export const openPalette = () => openDialog(<Palette />);
export const openShortcuts = () => openDialog(<Shortcuts />);

const MOST_IN_A_GROUP = 12;
const ASK = "Type a command or a task's title";

function usePlaces(): CommandGroup[] {
  const tasks = (useTaskRows().data ?? []).map(({ id, title, verdict }) => ({
    title,
    detail: id,
    icon: VERDICTS[verdict].icon,
    run: () => go({ screen: "author", task: id }),
  }));
  const sources = useSources().map(({ name }) => ({
    title: name,
    icon: Database,
    run: () => go({ screen: "source", source: name }),
  }));
  return [
    { name: "Tasks", commands: tasks },
    { name: "Sources", commands: sources },
  ];
}

/** The very title comes first, then one that starts with what was typed. */
function distance(command: Command | undefined, query: string) {
  const [title, typed] = [command?.title.toLowerCase() ?? "", query.trim().toLowerCase()];
  return title === typed ? 0 : title.startsWith(typed) ? 1 : 2;
}

function Palette() {
  const offered = useCommandGroups();
  const id = useId();
  const [query, setQuery] = useState("");
  const [cursor, setCursor] = useState(0);
  const fits = ({ title, detail = "" }: Command) => hasWords(`${title} ${detail}`, query);
  const closer = (a?: Command, b?: Command) => distance(a, query) - distance(b, query);
  const groups = [...offered, ...usePlaces()]
    .map(({ name, commands }) => ({ name, commands: commands.filter(fits).sort(closer).slice(0, MOST_IN_A_GROUP) }))
    .filter(({ commands }) => commands.length > 0)
    .sort((a, b) => closer(a.commands[0], b.commands[0]));
  const listed = groups.flatMap(({ commands }) => commands);
  const chosen = listed[Math.min(cursor, listed.length - 1)];
  const idOf = (command: Command) => `${id}-${listed.indexOf(command)}`;
  const chosenId = chosen && idOf(chosen);
  // The command runs once the palette has given the focus back, since it may move the focus itself.
  const run = (command: Command) => {
    closeDialog();
    requestAnimationFrame(() => setTimeout(command.run));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!chosen || event.nativeEvent.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!step) return run(chosen);
    const next = (listed.indexOf(chosen) + step + listed.length) % listed.length;
    setCursor(next);
    document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
  };
  return (
    <Modal title="Commands">
      <div className="bar palette-input">
        <div className="search">
          <Search />
          <Aria.Input
            autoFocus
            role="combobox"
            aria-label={ASK}
            aria-expanded={listed.length > 0}
            aria-controls={id}
            aria-activedescendant={chosenId}
            placeholder={ASK}
            spellCheck={false}
            value={query}
            onChange={({ target }) => {
              setQuery(target.value);
              setCursor(0);
            }}
            onKeyDown={onKeyDown}
          />
        </div>
      </div>
      {listed.length === 0 ? (
        <p id={id} className="palette pad faint">
          No command or task matches.
        </p>
      ) : (
        <div key={query} id={id} className="options palette" role="listbox" aria-label="Commands">
          {groups.map(({ name, commands }) => (
            // biome-ignore lint/a11y/useSemanticElements: a list box may hold only groups and options
            <div key={name} role="group" aria-label={name}>
              <div className="heading" aria-hidden>
                {name}
              </div>
              {commands.map((it) => (
                // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the field holds the focus and takes the keys
                <div
                  key={idOf(it)}
                  id={idOf(it)}
                  className="option"
                  role="option"
                  aria-selected={it === chosen}
                  data-focused={it === chosen || undefined}
                  onClick={() => run(it)}
                >
                  <CommandLabel command={it} />
                </div>
              ))}
            </div>
          ))}
        </div>
      )}
    </Modal>
  );
}

function Shortcuts() {
  const offered = useCommandGroups();
  const groups = offered.filter(({ commands }) => commands.some((it) => it.shortcut));
  return (
    <Dialog title="Keyboard shortcuts">
      <Scroll label="Shortcuts">
        <div className="pad stack">
          {groups.map(({ name, commands }) => (
            <Section key={name} title={name}>
              {commands.map(
                ({ title, shortcut }) =>
                  shortcut && (
                    <div key={title} className="row soft">
                      <span className="grow">{title}</span>
                      <span className="unseen">{shortcut}</span>
                      <Keys shortcut={shortcut} />
                    </div>
                  ),
              )}
            </Section>
          ))}
          <p className="faint">In a code editor Tab indents. Press Escape and then Tab to move on.</p>
        </div>
      </Scroll>
    </Dialog>
  );
}
