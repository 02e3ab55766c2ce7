/** Reads again what a change on disk may have touched, and no more, so that a large studio costs no more to edit. */

import { useEffect } from "react";
import { afterAPause } from "../lib/pause";
import type { Change, TaskRow } from "./generated";
import { refresh, refreshWhere } from "./queries";
import { refreshRows } from "./rows";

// Each decision in the queue changes the vault, and every task is checked against the vault.
const refreshSources = afterAPause(400, () => refreshWhere((name, args) => name === "sources" || "name" in args));
const refreshTasks = afterAPause(2000, () => refreshWhere((_, args) => !("name" in args)));

export function refreshAfter({ tasks, runs, settings, sources }: Change) {
  if (settings) return void refresh();
  if (sources) {
    refreshSources();
    refreshTasks();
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
