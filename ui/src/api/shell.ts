/** The only file that knows of Tauri. */

import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import type { Change, Operations, Progress, WindowSession } from "./generated";

export type Name = keyof Operations;
export type Args<N extends Name> = Operations[N]["args"];
export type Result<N extends Name> = Operations[N]["result"];

/** Runs one of the core's operations. With a job id it reports progress and can be cancelled. */
export const call = <N extends Name>(name: N, args: Args<N>, job: string | null = null) =>
  invoke<Result<N>>("call", { name, args, job });

export const shell = {
  cancel: (job: string) => invoke<void>("cancel", { job }),
  answerClosing: (close: boolean) => invoke<void>("answer_closing", { close }),
  session: () => invoke<WindowSession>("session"),
  openStudio: (request: { path: string | null; create: boolean; examples: boolean }) =>
    invoke<WindowSession>("open_studio", request),
  watchStudio: () => invoke<void>("watch_studio"),
  pick: (kind: "folder" | "file" | "save", title: string) => invoke<string | null>("pick", { kind, title }),
  notify: (title: string, body: string) => invoke<void>("notify", { title, body }),
  openInEditor: (path: string) => invoke<void>("open_in_editor", { path }),
};

interface Events {
  progress: { job: string; progress: Progress };
  changed: Change;
  closing: null;
  "tauri://drag-enter": { paths: string[] };
  "tauri://drag-leave": null;
  "tauri://drag-drop": { paths: string[] };
}

/** Listens until the returned function is called. */
export function on<E extends keyof Events>(event: E, handle: (payload: Events[E]) => void): () => void {
  const stop = listen<Events[E]>(event, ({ payload }) => handle(payload));
  return () => void stop.then((unlisten) => unlisten());
}
