import { Database } from "lucide-react";
import { useState } from "react";
import * as Aria from "react-aria-components";
import { useTaskRows } from "../api/rows";

import { VERDICTS } from "../components/Badges";
import { Keys } from "../components/Button";
import { closeDialog, Dialog, Modal, openDialog } from "../components/Dialog";
import { SearchField } from "../components/Fields";
import { Scroll, Section } from "../components/Layout";
import { CommandItem } from "../components/Menu";
import { hasWords } from "../lib/words";
import { useSources } from "../source/sources";
import { type Command, type CommandGroup, commandGroups } from "./commands";
import { go } from "./route";

export const openPalette = () => openDialog(<Palette offered={commandGroups()} />);
export const openShortcuts = () => openDialog(<Shortcuts offered={commandGroups()} />);

const MOST_IN_A_GROUP = 12;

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

function Palette({ offered }: { offered: CommandGroup[] }) {
  const [query, setQuery] = useState("");
  const fits = ({ title, detail = "" }: Command) => hasWords(`${title} ${detail}`, query);
  const closer = (a?: Command, b?: Command) => distance(a, query) - distance(b, query);
  const groups = [...offered, ...usePlaces()]
    .map(({ name, commands }) => ({ name, commands: commands.filter(fits).sort(closer).slice(0, MOST_IN_A_GROUP) }))
    .filter(({ commands }) => commands.length > 0)
    .sort((a, b) => closer(a.commands[0], b.commands[0]));
  // The command runs once the palette has given the focus back, since it may move the focus itself.
  const closing = (command: Command) => () => {
    closeDialog();
    setTimeout(command.run);
  };
  return (
    <Modal title="Commands">
      <Aria.Autocomplete inputValue={query} onInputChange={setQuery}>
        <div className="bar palette-input">
          <SearchField label="Type a command or a task's title" autoFocus />
        </div>
        <Aria.Menu className="options palette" aria-label="Commands" renderEmptyState={NoMatch}>
          {groups.map(({ name, commands }) => (
            <Aria.MenuSection key={name}>
              <Aria.Header className="heading">{name}</Aria.Header>
              {commands.map((it) => (
                <CommandItem key={`${it.title} ${it.detail}`} command={{ ...it, run: closing(it) }} />
              ))}
            </Aria.MenuSection>
          ))}
        </Aria.Menu>
      </Aria.Autocomplete>
    </Modal>
  );
}

const NoMatch = () => <p className="pad faint">No command or task matches.</p>;

function Shortcuts({ offered }: { offered: CommandGroup[] }) {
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
