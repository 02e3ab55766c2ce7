/** Reading is a cached query. Whatever changes the studio, here or elsewhere, marks the cache stale. */

import { keepPreviousData, type Query, QueryClient, skipToken, useQueries, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toastError } from "../components/Toasts";
import { asError } from "./errors";
import type { StudioError } from "./generated";
import { type Args, call, type Name, type Result } from "./shell";

export const queries = new QueryClient({
  defaultOptions: { queries: { staleTime: Infinity, gcTime: 30_000, retry: false, networkMode: "always" } },
});

function queryOf<N extends Name>(name: N, args: Args<N> | null) {
  const read = (given: Args<N>) => () => call(name, given).catch((thrown) => Promise.reject(asError(thrown)));
  return { queryKey: [name, args], queryFn: args === null ? skipToken : read(args) } as const;
}

interface ReadOptions<T> {
  /** Shown until the first result comes. */
  meanwhile?: T;
  /** Shows the last result while the one for new arguments is on its way. */
  keep?: boolean;
  /** Reads again this often, in milliseconds. */
  every?: number | false;
}

/** Reads an operation's result and keeps it current. `null` arguments read nothing. */
export function useRead<N extends Name>(
  name: N,
  args: Args<N> | null,
  { keep, every, meanwhile }: ReadOptions<Result<N>> = {},
) {
  return useQuery<Result<N>, StudioError>({
    ...queryOf(name, args),
    placeholderData: keep ? keepPreviousData : (meanwhile as never),
    refetchInterval: every,
  });
}

/** Starts a read before anything is drawn that needs it. */
export const readAhead = <N extends Name>(name: N, args: Args<N>) => queries.prefetchQuery(queryOf(name, args));

const PAGE = 100;

/** Reads the first page of a long list, and those that hold the rows in view. Give `show` to the list. */
export function usePages<N extends Name>(name: N, argsOf: (page: { offset: number; limit: number }) => Args<N>) {
  const [[first, last], setRange] = useState<[number, number]>([0, 0]);
  const numbers = [...new Set([0, first, last])];
  const head = useRead(name, argsOf({ offset: 0, limit: PAGE }), { keep: true });
  const pages = useQueries({
    queries: numbers.map((number) => queryOf(name, argsOf({ offset: number * PAGE, limit: PAGE }))),
  });
  const show = (from: number, to: number) => {
    const range: [number, number] = [Math.floor(from / PAGE), Math.floor((to + 10) / PAGE)];
    if (range[0] !== first || range[1] !== last) setRange(range);
  };
  const row = <T>(index: number, rowsOf: (page: Result<N>) => readonly T[]) => {
    const page = index < PAGE ? head.data : pages[numbers.indexOf(Math.floor(index / PAGE))]?.data;
    return page === undefined ? undefined : rowsOf(page as Result<N>)[index % PAGE];
  };
  return { head, show, row };
}

/** No edit changes what these find, and most look at the machine or at a repository's history, which is slow. */
const STEADY: string[] = [
  "last_rows",
  "role_guides",
  "rubric_templates",
  "session",
  "watch",
  "doctor",
  "harnesses",
  "inspect_origin",
  "suggest_commits",
  "commit_diff",
];

const queued = new Map<Query, Promise<void>>();

/** A read that is on its way ends first, and one more follows it, however many changes came meanwhile. */
function readAgain(query: Query): Promise<void> {
  const invalidate = () => {
    queued.delete(query);
    return queries.invalidateQueries({ predicate: (it) => it === query });
  };
  if (query.state.fetchStatus !== "fetching" || !query.promise) return invalidate();
  const next = queued.get(query) ?? query.promise.then(invalidate, invalidate);
  queued.set(query, next);
  return next;
}

type Wanted = (name: string, args: { id?: string; name?: string }) => boolean;

function readAgainWhere(wanted: Wanted) {
  const all = queries.getQueryCache().getAll();
  return Promise.all(all.filter(({ queryKey }) => wanted(String(queryKey[0]), queryKey[1] ?? {})).map(readAgain));
}

export const refreshWhere = (wanted: Wanted) =>
  readAgainWhere((name, args) => !STEADY.includes(name) && wanted(name, args));

export const refresh = (...names: Name[]) =>
  names.length ? readAgainWhere((name) => names.includes(name as Name)) : refreshWhere(() => true);

/** Puts what a write returned where a read would have put it, ahead of any older read that is still on its way. */
export function remember<N extends Name>(name: N, args: Args<N>, result: Result<N>) {
  void queries.cancelQueries({ queryKey: [name, args], exact: true });
  queries.setQueryData([name, args], result);
}

/** Runs an operation that changes something. */
export async function change<N extends Name>(name: N, args: Args<N>): Promise<Result<N>> {
  const result = await call(name, args);
  void refresh();
  return result;
}

/** Wraps an action for a button or a command, so that its failure is shown. */
export function reporting<A extends unknown[]>(action: (...args: A) => unknown) {
  return async (...args: A) => {
    try {
      await action(...args);
    } catch (thrown) {
      toastError(thrown);
    }
  };
}
