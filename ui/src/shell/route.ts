import { create } from "zustand";

/** A file in a task's folder, such as `hidden/tests/test_cart.py`. */
export interface Place {
  file?: string;
  line?: number;
}

export type Route =
  | { screen: "library" | "suite" | "settings" }
  | { screen: "source" | "deid"; source?: string; task?: string }
  | ({ screen: "author"; task: string } & Place)
  | { screen: "validate" | "export"; task: string }
  | { screen: "trial"; task: string; dir: string; test?: string; criterion?: string; blind?: boolean };

const HOME: Route = { screen: "library" };
const useHistory = create<{ route: Route; past: Route[] }>(() => ({ route: HOME, past: [] }));

export const useRoute = () => useHistory(({ route }) => route);

export const go = (next: Route) => useHistory.setState(({ route, past }) => ({ route: next, past: [...past, route] }));

export const goBack = () =>
  useHistory.setState(({ past }) => ({ route: past.at(-1) ?? HOME, past: past.slice(0, -1) }));

export const forgetRoutes = () => useHistory.setState({ route: HOME, past: [] });

export const taskOf = (route: Route) => ("task" in route ? route.task : undefined);

/** Opens the editor on whatever a finding or an error points at. */
export function goToPlace(task: string, { file, line }: { file: string | null; line?: number | null }) {
  go({ screen: "author", task, file: file ?? undefined, line: line ?? undefined });
}
