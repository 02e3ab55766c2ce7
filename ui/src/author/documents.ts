/** A task's files as documents that save themselves. */

import { type Document, saveAll, tableDocument } from "../api/autosave";
import type { Criterion, Rubric, TaskFile } from "../api/generated";
import { change, refresh, remember } from "../api/queries";
import { call } from "../api/shell";
import { toast } from "../components/Toasts";
import { mergedText, mergeLists, mergeRegions } from "../lib/merge";
import { slug, unused } from "../lib/words";

export const WORKSPACE = "workspace/";

/** One of the task's own files or, if `solved`, a workspace file as the solution leaves it. */
export function textDocument(id: string, path: string, solved = false): Document<string> {
  return {
    key: solved ? `${id}/solution.patch/${path}` : `${id}/${path}`,
    async write(text, base) {
      const { file, collision } = await call(solved ? "save_solved_file" : "save_task_file", { id, path, text, base });
      remember(solved ? "read_solved_file" : "read_task_file", { id, path }, file);
      return collision ? { theirs: file.text ?? "" } : undefined;
    },
    merge(base, mine, theirs) {
      const regions = mergeRegions(base, mine, theirs);
      if (regions.some((region) => "mine" in region)) return undefined;
      toast(`Merged an outside edit of ${path} with your typing`);
      return mergedText(regions);
    },
  };
}

async function readPart<K extends "file" | "rubric">(id: string, part: K) {
  const draft = await call("task_draft", { id });
  remember("task_draft", { id }, draft);
  const value = draft[part];
  if (value === null) throw draft[`${part}_error`];
  return value;
}

export function settingsDocument(id: string): Document<TaskFile> {
  return tableDocument<TaskFile>(
    `${id}:settings`,
    () => readPart(id, "file"),
    (file, base) => call("save_task_settings", { id, file, base }),
  );
}

export function rubricDocument(id: string): Document<Rubric> {
  const read = () => readPart(id, "rubric");
  return {
    ...tableDocument<Rubric>(`${id}:rubric`, read, (rubric, base) => call("save_rubric", { id, rubric, base })),
    merge(base, mine, theirs) {
      toast("Merged an outside edit of the rubric with yours");
      return { criterion: mergeLists(base.criterion, mine.criterion, theirs.criterion) };
    },
  };
}

/** Changes task.toml at once, and returns the way back. */
export async function editTask(id: string, edit: (file: TaskFile) => Partial<TaskFile>): Promise<() => unknown> {
  await saveAll();
  const base = await readPart(id, "file");
  const changed = edit(base);
  await change("save_task_settings", { id, file: { ...base, ...changed }, base });
  const before = Object.fromEntries(Object.keys(changed).map((key) => [key, base[key as keyof TaskFile]]));
  return () => editTask(id, () => before);
}

export function newCriterion(kind: Criterion["kind"], text = ""): Criterion {
  return { id: slug(text, 4) || "criterion", kind, text, dimension: null, context: null, evidence: [], check: null };
}

export function withCriteria({ criterion }: Rubric, added: readonly Criterion[]): Rubric {
  const all = [...criterion];
  for (const it of added)
    all.push({
      ...it,
      id: unused(
        it.id,
        all.map(({ id }) => id),
      ),
    });
  return { criterion: all };
}

export async function addCriteria(id: string, added: readonly Criterion[]) {
  await saveAll();
  const base = await readPart(id, "rubric");
  const rubric = withCriteria(base, added);
  await call("save_rubric", { id, rubric, base });
  void refresh();
  return () => change("save_rubric", { id, rubric: base, base: rubric });
}
