/** Typing that is not on disk yet. It belongs to the window, so leaving a screen loses none of it. */

import { create } from "zustand";
import { toast, toastError } from "../components/Toasts";
import { mergeTables, same } from "../lib/merge";
import { asError } from "./errors";
import type { StudioError } from "./generated";

export interface Document<T> {
  key: string;
  /** Writes `value` if the disk still holds `base`. If not, it writes nothing and returns what the disk holds. */
  write(value: T, base: T): Promise<{ theirs: T } | undefined>;
  /** Both edits in one, or nothing when the author must choose. */
  merge(base: T, mine: T, theirs: T): T | undefined;
}

export interface Draft<T> {
  document: Document<T>;
  base: T;
  value: T;
  /** An outside edit that could not be merged. Saving waits for `resolve`. */
  collision?: { theirs: T };
  error?: StudioError;
}

const PAUSE_MS = 400;
const useDrafts = create<Record<string, Draft<unknown> | undefined>>(() => ({}));
const timers = new Map<string, ReturnType<typeof setTimeout>>();
let saving = Promise.resolve();

const draftOf = <T>(key: string) => useDrafts.getState()[key] as Draft<T> | undefined;
const put = <T>(key: string, draft: Draft<T> | undefined) => useDrafts.setState({ [key]: draft });

/** Saves run one after another, so that each starts from what the last one wrote. */
function save(key: string) {
  clearTimeout(timers.get(key));
  saving = saving.then(() => write(key));
  return saving;
}

async function write(key: string): Promise<void> {
  const sent = draftOf(key);
  if (!sent || sent.collision) return;
  const { document, base } = sent;
  try {
    const collision = await document.write(sent.value, base);
    // Screens learn what is on disk a tick later. Until then the draft must stand, or the old text would flash back.
    await new Promise((tick) => setTimeout(tick));
    const { value } = draftOf(key) ?? sent;
    if (!collision) return put(key, value === sent.value ? undefined : { document, base: sent.value, value });
    const merged = document.merge(base, value, collision.theirs);
    if (merged === undefined) return put(key, { document, base, value, collision });
    put(key, { document, base: collision.theirs, value: merged });
    return write(key);
  } catch (thrown) {
    if (!sent.error) toastError(thrown);
    put(key, { ...(draftOf(key) ?? sent), error: asError(thrown) });
  }
}

export async function saveAll() {
  await Promise.all(Object.keys(useDrafts.getState()).map(save));
}

export const unsavedDrafts = () => Object.entries(useDrafts.getState()).flatMap(([key, draft]) => (draft ? key : []));

export const forgetDrafts = () => useDrafts.setState({}, true);

export function edit<T>(document: Document<T>, onDisk: T, value: T) {
  const { key } = document;
  put(key, { document, base: onDisk, ...draftOf<T>(key), value });
  clearTimeout(timers.get(key));
  timers.set(key, setTimeout(save, PAUSE_MS, key));
}

/** The newest value of a document, typed or on disk, and the way to change it. */
export function useDraft<T>(document: Document<T>, onDisk: T) {
  const draft = useDrafts((drafts) => drafts[document.key]) as Draft<T> | undefined;
  return [draft ? draft.value : onDisk, (value: T) => edit(document, onDisk, value)] as const;
}

export function resolve<T>({ document, base, collision }: Draft<T>, value: T) {
  put(document.key, { document, base: collision ? collision.theirs : base, value });
  return save(document.key);
}

export const useCollision = () =>
  useDrafts((drafts) => Object.values(drafts).find((it) => it?.collision)) as Draft<string> | undefined;

export const useSaveState = () =>
  useDrafts((drafts) => {
    const unsaved = Object.values(drafts).filter((it) => it !== undefined);
    if (unsaved.some((it) => it.collision || it.error)) return "stuck";
    return unsaved.length > 0 ? "saving" : "saved";
  });

/** A TOML file that the window edits as a form. */
export function tableDocument<T>(key: string, read: () => Promise<T>, store: (value: T, base: T) => Promise<unknown>) {
  const document: Document<T> = {
    key,
    async write(value, base) {
      const theirs = await read();
      const last = written.get(key);
      if (!same(theirs, last?.value === base ? last.stored : base)) return { theirs };
      await store(value, theirs);
      written.set(key, { value, stored: await read() });
    },
    merge(base, mine, theirs) {
      const { value, clashed } = mergeTables(base, mine, theirs);
      const undo = async () => store(mergeTables(base, theirs, value).value, await read());
      if (clashed) toast("The same setting was changed outside. Yours was kept; undo takes the other.", { undo });
      return value;
    },
  };
  return document;
}

/** For each table, what was last written and how the core spelled it. A difference between the two is no outside edit. */
const written = new Map<string, { value: unknown; stored: unknown }>();
