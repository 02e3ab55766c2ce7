import { useQuery } from "@tanstack/react-query";
import { forgetDrafts, saveAll } from "../api/autosave";
import type { StudioError, WindowSession } from "../api/generated";
import { queries } from "../api/queries";
import { shell } from "../api/shell";
import { forgetToasts } from "../components/Toasts";
import { forgetRoutes } from "./route";

const KEY = ["session"];
const QUERY = { queryKey: KEY, queryFn: shell.session };

export const useSession = () => useQuery<WindowSession, StudioError>(QUERY);

export const readSessionAhead = () => queries.prefetchQuery(QUERY);

/** Leaves nothing of the last studio behind: typing is saved to it, and no undo can reach the next one. */
export async function openStudio(path: string | null, { create = false, examples = false } = {}) {
  await saveAll();
  const session = await shell.openStudio({ path, create, examples });
  forgetDrafts();
  forgetRoutes();
  forgetToasts();
  queries.setQueryData(KEY, session);
  await queries.resetQueries({ predicate: ({ queryKey }) => queryKey[0] !== KEY[0] });
}
