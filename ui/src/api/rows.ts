/** The list of all tasks. It is worked out whole once, and then row by row as tasks change. */

import { useEffect } from "react";
import { create } from "zustand";
import type { TaskRow } from "./generated";
import { queries, refresh, useRead } from "./queries";
import { call } from "./shell";

/** Working out every row takes all the cores, so it waits until the last visit's rows are on screen. */
const usePainted = create(() => false);

const KEY = ["task_rows", {}];

/** Until the rows have been worked out, those of the last visit stand in and `isPlaceholderData` says so. */
export function useTaskRows(): ReturnType<typeof useRead<"task_rows">> {
  const last = useRead("last_rows", {});
  const isKnown = !last.isPending;
  useEffect(() => {
    if (isKnown) requestAnimationFrame(() => setTimeout(() => usePainted.setState(true)));
  }, [isKnown]);
  const mayStart = usePainted() || (isKnown && !last.data?.length);
  return useRead("task_rows", mayStart ? {} : null, { meanwhile: last.data?.length ? last.data : undefined });
}

const waiting = new Set<string>();
let reading = Promise.resolve();

export function refreshRows(ids: readonly string[]) {
  for (const id of ids) waiting.add(id);
  reading = reading.then(readWaiting).catch(() => void refresh("task_rows"));
}

async function readWaiting() {
  const ids = [...waiting];
  waiting.clear();
  if (ids.length === 0) return;
  const before = queries.getQueryState<TaskRow[]>(KEY);
  if (!before?.data || before.fetchStatus !== "idle") return void refresh("task_rows");
  const rows = await call("rows_of", { ids });
  // The whole list was asked for meanwhile, so it is newer than these rows.
  if (queries.getQueryState(KEY) !== before) return;
  const others = before.data.filter(({ id }) => !ids.includes(id));
  queries.setQueryData(
    KEY,
    [...others, ...rows].sort((a, b) => (a.id < b.id ? -1 : 1)),
  );
}
