import {
  ArrowLeft,
  ChartNoAxesColumn,
  Command,
  Keyboard,
  Library,
  Monitor,
  Moon,
  Settings,
  Sun,
  X,
} from "lucide-react";
import { useEffect } from "react";
import { closeWindow } from "./closing";
import { runShortcut, useCommands } from "./commands";
import { openPalette, openShortcuts } from "./Palette";
import { go, goBack } from "./route";
import { chooseTheme } from "./theme";

export const PLACES = [
  { screen: "library", title: "Library", icon: Library, shortcut: "mod+l" },
  { screen: "suite", title: "Suite", icon: ChartNoAxesColumn, shortcut: "mod+shift+l" },
  { screen: "settings", title: "Settings", icon: Settings, shortcut: "mod+," },
] as const;

/** The commands that every screen of an open studio has. */
export function useWindowCommands() {
  useCommands("Go to", [
    ...PLACES.map((place) => ({ ...place, run: () => go({ screen: place.screen }) })),
    { title: "Back", icon: ArrowLeft, shortcut: "mod+[", run: goBack },
  ]);
  useCommands("Window", [
    { title: "Command palette", icon: Command, shortcut: "mod+k", run: openPalette },
    { title: "Keyboard shortcuts", icon: Keyboard, shortcut: "mod+/", run: openShortcuts },
    { title: "Light theme", icon: Sun, run: () => chooseTheme("light") },
    { title: "Dark theme", icon: Moon, run: () => chooseTheme("dark") },
    { title: "Follow the system's theme", icon: Monitor, run: () => chooseTheme("system") },
    { title: "Close the window", icon: X, shortcut: "mod+q", run: closeWindow },
  ]);
}

/** Listens while a key is on its way down, so that a shortcut works inside an editor too. */
export function useShortcuts() {
  useEffect(() => {
    window.addEventListener("keydown", runShortcut, true);
    return () => window.removeEventListener("keydown", runShortcut, true);
  }, []);
}
