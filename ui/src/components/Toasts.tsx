import { CircleAlert, CircleCheck, Undo2, X } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { asError } from "../api/errors";
import { useCommands } from "../shell/commands";
import { Button, IconButton } from "./Button";
import { ErrorText } from "./States";

interface Toast {
  id: number;
  text: ReactNode;
  failed?: boolean;
  undo?: () => unknown;
  action?: { label: string; run: () => void };
}

const SHOWN_FOR_MS = 6000;
const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));
/** Outlives the toasts, so that the keyboard can undo after one has gone. */
const undoable: Toast[] = [];
let serial = 0;

const dismiss = (id: number) => useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((it) => it.id !== id) }));

/** Says what was just done. A failure stays until it is dismissed or something else is said. */
export function toast(text: ReactNode, options: Omit<Toast, "id" | "text"> = {}) {
  const shown = { id: ++serial, text, ...options };
  if (shown.undo) undoable.push(shown);
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts.filter((it) => it.failed).slice(-1), shown] }));
  if (!shown.failed) setTimeout(() => dismiss(shown.id), SHOWN_FOR_MS);
}

/** Lets the keyboard undo something too small to announce. */
export const offerUndo = (text: string, undo: () => unknown) => void undoable.push({ id: ++serial, text, undo });

export function toastError(thrown: unknown) {
  const error = asError(thrown);
  if (error.code === "cancelled") toast("Cancelled");
  else toast(<ErrorText error={error} />, { failed: true });
}

export function forgetToasts() {
  undoable.length = 0;
  useToasts.setState({ toasts: [] });
}

async function undoLast() {
  const last = undoable.pop();
  if (!last) return toast("Nothing to undo");
  try {
    await last.undo?.();
    toast(<>Undone: {last.text}</>);
  } catch (thrown) {
    toastError(thrown);
  }
}

export function Toasts() {
  const { toasts } = useToasts();
  useCommands("Window", [{ title: "Undo the last action", icon: Undo2, shortcut: "mod+z", run: undoLast }]);
  return (
    <section className="toasts" aria-label="Notifications" aria-live="polite">
      {toasts.map(({ id, text, failed, undo, action }) => (
        <div key={id} className="toast row">
          {failed ? <CircleAlert data-tone="bad" /> : <CircleCheck data-tone="good" />}
          <span className="grow">{text}</span>
          {undo && (
            <Button small shortcut="mod+z" onPress={undoLast}>
              Undo
            </Button>
          )}
          {action && (
            <Button small onPress={action.run}>
              {action.label}
            </Button>
          )}
          <IconButton small icon={X} label="Dismiss" onPress={() => dismiss(id)} />
        </div>
      ))}
    </section>
  );
}
