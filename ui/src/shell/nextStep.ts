import type { LucideIcon } from "lucide-react";
import { useEffect } from "react";
import { create } from "zustand";
import { useLatest } from "../lib/hooks";

export interface NextStep {
  title: string;
  icon?: LucideIcon;
  /** The step's work is under way. */
  pending?: boolean;
  disabled?: boolean;
  run: () => void;
}

export const useOfferedStep = create<{ step?: NextStep }>(() => ({}));

/** Takes over the header's one primary button, and its shortcut. `undefined` leaves it to the task's own next step. */
export function useNextStep(step: NextStep | undefined) {
  const latest = useLatest(step);
  const { title, icon, pending, disabled } = step ?? {};
  useEffect(() => {
    if (title === undefined) return;
    useOfferedStep.setState({ step: { title, icon, pending, disabled, run: () => latest.current?.run() } });
    return () => useOfferedStep.setState({ step: undefined });
  }, [title, icon, pending, disabled, latest]);
}
