import { saveAll, tableDocument } from "../api/autosave";
import type { AgentSettings, SandboxKind, Settings } from "../api/generated";
import { change, remember } from "../api/queries";
import { call } from "../api/shell";
import type { Choice } from "../components/Fields";

/** The provider name of the built-in scripted model. */
export const SCRIPTED = "scripted";

export const SANDBOXES: Choice<SandboxKind>[] = [
  { id: "local", label: "Local", hint: "Fast. It uses this machine's toolchains." },
  { id: "container", label: "Container", hint: "Docker or Podman. It builds the very image that is exported." },
];

async function read() {
  const settings = await call("settings", {});
  remember("settings", {}, settings);
  return settings;
}

export const studioDocument = tableDocument<Settings>("settings", read, (settings) =>
  change("save_settings", { settings }),
);

/** Changes taskwright.toml at once, and returns the way back. */
export async function editSettings(edit: (settings: Settings) => Partial<Settings>): Promise<() => unknown> {
  await saveAll();
  const base = await read();
  const changed = edit(base);
  remember("settings", {}, await change("save_settings", { settings: { ...base, ...changed } }));
  const before = Object.fromEntries(Object.keys(changed).map((key) => [key, base[key as keyof Settings]]));
  return () => editSettings(() => before);
}

export function without<T>(table: Record<string, T>, name: string | undefined): Record<string, T> {
  return Object.fromEntries(Object.entries(table).filter(([key]) => key !== name));
}

export const describe = ({ harness, model, effort, command }: AgentSettings) =>
  harness === "command" ? (command ?? harness) : [harness, model, effort].filter(Boolean).join(" · ");
