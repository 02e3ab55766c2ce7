/** Reads again what a change on disk may have touched, and no more, so that a large studio costs no more to edit. */

import { useEffect } from "react";
import type { Change, TaskRow } from "./generated";
import { refresh, refreshWhere } from "./queries";
import { refreshRows } from "./rows";

/** Every task is checked against the vault, so that waits for a pause in the author's decisions. */
const QUIET_MS = 2000;
let afterDecisions: ReturnType<typeof setTimeout> | undefined;

export function refreshAfter({ tasks, runs, settings, sources }: Change) {
  if (settings) return void refresh();
  if (sources) {
    void refreshWhere((name, args) => name === "sources" || args.name !== undefined);
    clearTimeout(afterDecisions);
    afterDecisions = setTimeout(
      refreshWhere,
      QUIET_MS,
      (_: string, args: { name?: string }) => args.name === undefined,
    );
  }
  const touched = [...new Set([...tasks, ...runs])];
  if (touched.length === 0) return;
  refreshRows(touched);
  void refreshWhere(
    (name, { id, name: source }) =>
      name !== "task_rows" && (id === undefined ? source === undefined : touched.includes(id)),
  );
}

const RUNNING_EVERY_MS = 1500;

/** A run in another process ends by letting go of a lock, which changes no file. */
export function useRunningRows(rows: readonly TaskRow[] | undefined) {
  const running = rows?.flatMap(({ id, running }) => (running ? id : [])).join("/");
  useEffect(() => {
    if (!running) return;
    const ids = running.split("/");
    const timer = setInterval(refreshRows, RUNNING_EVERY_MS, ids);
    return () => {
      clearInterval(timer);
      refreshAfter({ tasks: [], runs: ids, settings: false, sources: false });
    };
  }, [running]);
}
