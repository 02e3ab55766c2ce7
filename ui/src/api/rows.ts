/** The list of all tasks. It is worked out whole once, and then row by row as tasks change. */

import { skipToken, useQuery } from "@tanstack/react-query";
import { toastError } from "../components/Toasts";
import type { TaskRow } from "./generated";
import { queries, refresh, useRead } from "./queries";
import { call, shell } from "./shell";

const KEY = ["task_rows", {}];

/** Watching every folder and working out every row take all the cores, so the last visit's rows are drawn first. */
async function watchOncePainted() {
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  await shell.watchStudio().catch(toastError);
  // Nothing has reported what changed until now.
  void refresh();
  return true;
}

/** Until the rows have been worked out, those of the last visit stand in and `isPlaceholderData` says so. */
export function useTaskRows(): ReturnType<typeof useRead<"task_rows">> {
  const last = useRead("last_rows", {});
  const watch = useQuery({ queryKey: ["watch"], queryFn: last.isPending ? skipToken : watchOncePainted });
  return useRead("task_rows", watch.data ? {} : null, { meanwhile: last.data?.length ? last.data : undefined });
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
