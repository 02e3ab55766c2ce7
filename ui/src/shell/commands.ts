/** Every action is a command. A screen offers its own while it is shown; the palette lists them and keys run them. */

import type { LucideIcon } from "lucide-react";
import { type RefObject, useEffect, useLayoutEffect } from "react";
import { create } from "zustand";
import { useLatest } from "../lib/hooks";
import { belongsToText, matches } from "../lib/shortcuts";

export interface Command {
  title: string;
  detail?: string;
  icon?: LucideIcon;
  shortcut?: string;
  disabled?: boolean;
  run: () => void;
}

export interface CommandGroup {
  name: string;
  commands: readonly Command[];
}

/** The groups that are always there, which come after those of the screen. */
const GENERAL = ["Task", "Stages", "Go to", "Studio", "Window"];

const offered = new Set<RefObject<CommandGroup>>();

const useOffers = create(() => ({ titles: "" }));

export function useCommands(name: string, commands: readonly Command[]) {
  const group = useLatest<CommandGroup>({ name, commands });
  // Before the screen is painted, so that whatever can be seen can be done.
  useLayoutEffect(() => {
    offered.add(group);
    return () => void offered.delete(group);
  }, [group]);
  const titles = commands.flatMap(({ title, disabled }) => (disabled ? [] : title)).join();
  useEffect(() => useOffers.setState({ titles }), [titles]);
}

/** The commands on offer, kept current while a screen is still loading its own. */
export function useCommandGroups() {
  useOffers();
  return commandGroups();
}

function commandGroups(): CommandGroup[] {
  const groups = new Map<string, Command[]>();
  for (const { current } of offered) {
    groups.set(current.name, [...(groups.get(current.name) ?? []), ...current.commands.filter((it) => !it.disabled)]);
  }
  return [...groups]
    .map(([name, commands]) => ({ name, commands }))
    .sort((a, b) => GENERAL.indexOf(a.name) - GENERAL.indexOf(b.name));
}

export function runShortcut(event: KeyboardEvent) {
  if (event.isComposing || document.querySelector(".scrim, .popover")) return;
  const typing = event.target instanceof Element && event.target.matches(TEXT_INPUTS);
  const command = commandGroups()
    .flatMap((group) => group.commands)
    .find(({ shortcut }) => shortcut && matches(shortcut, event) && !(typing && belongsToText(shortcut)));
  if (!command) return;
  event.preventDefault();
  event.stopPropagation();
  command.run();
}

const TEXT_INPUTS = "input:not([type=checkbox]), textarea, [contenteditable=true]:not([aria-readonly=true])";
