/** Long work. It belongs to the window and not to a screen, so it carries on wherever the author goes. */

import { create } from "zustand";
import { saveAll } from "./autosave";
import { asError } from "./errors";
import type { Progress } from "./generated";
import { refresh } from "./queries";
import { type Args, call, type Name, type Result, shell } from "./shell";

export interface RunningJob {
  id: string;
  /** What it works on, such as `validate:ack-order`, so that a screen can find its own job. */
  topic: string;
  title: string;
  step: string;
  done: number;
  total: number;
  notes: string[];
  cancelling: boolean;
}

export const useJobs = create<{ jobs: RunningJob[] }>(() => ({ jobs: [] }));

export const useJob = (topic: string) => useJobs(({ jobs }) => jobs.find((job) => job.topic === topic));

function update(id: string, patch: (job: RunningJob) => Partial<RunningJob>) {
  useJobs.setState(({ jobs }) => ({ jobs: jobs.map((job) => (job.id === id ? { ...job, ...patch(job) } : job)) }));
}

export function recordProgress({ job, progress }: { job: string; progress: Progress }) {
  // A step may start with the id of its task, which a job about that one task has in its title.
  update(job, ({ notes, topic }) =>
    progress.kind === "note"
      ? { notes: [...notes, progress.text] }
      : { step: progress.label.replace(`${topic.split(":")[1]}: `, ""), done: progress.done, total: progress.total },
  );
}

export function cancelJob(id: string) {
  update(id, () => ({ cancelling: true }));
  return shell.cancel(id);
}

const WORTH_A_NOTIFICATION_MS = 10_000;
let serial = 0;

/** Runs long work with progress, and tells an author who has gone to another window when it ends. */
export async function runJob<N extends Name>(name: N, args: Args<N>, about: { topic: string; title: string }) {
  const started = Date.now();
  const id = `${started}-${++serial}`;
  const job = { ...about, id, step: "Starting", done: 0, total: 0, notes: [], cancelling: false };
  const notify = (body: string) => {
    const waited = Date.now() - started > WORTH_A_NOTIFICATION_MS && !document.hasFocus();
    // A desktop with no notification service loses nothing: the window shows the same.
    if (waited) shell.notify(about.title, body).catch(() => {});
  };
  useJobs.setState(({ jobs }) => ({ jobs: [...jobs, job] }));
  try {
    await saveAll();
    const result: Result<N> = await call(name, args, id);
    notify("Finished");
    return result;
  } catch (thrown) {
    notify(`Stopped: ${asError(thrown).message}`);
    throw thrown;
  } finally {
    void refresh();
    useJobs.setState(({ jobs }) => ({ jobs: jobs.filter((it) => it.id !== id) }));
  }
}
