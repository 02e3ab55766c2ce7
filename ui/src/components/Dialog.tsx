import { X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import * as Aria from "react-aria-components";
import { create } from "zustand";
import { asError } from "../api/errors";
import type { StudioError } from "../api/generated";
import { useLatest } from "../lib/hooks";
import { matches } from "../lib/shortcuts";
import { Button, IconButton } from "./Button";
import { TextField } from "./Fields";
import { ErrorNote } from "./States";

const useShown = create<{ dialog: ReactNode; serial: number }>(() => ({ dialog: null, serial: 0 }));

/** Shows one dialog at a time, from anywhere. */
export const openDialog = (dialog: ReactNode) => useShown.setState(({ serial }) => ({ dialog, serial: serial + 1 }));
export const closeDialog = () => useShown.setState({ dialog: null });

export function DialogOutlet() {
  const { dialog, serial } = useShown();
  return <div key={serial}>{dialog}</div>;
}

interface ModalProps {
  title: string;
  /** Most of the window, for panes. */
  wide?: boolean;
  onClose?: () => void;
  children: ReactNode;
}

export function Modal({ title, wide, onClose = closeDialog, children }: ModalProps) {
  return (
    <Aria.ModalOverlay isOpen isDismissable onOpenChange={onClose} className="scrim">
      <Aria.Modal className={wide ? "modal wide" : "modal"}>
        <Aria.Dialog className="dialog" aria-label={title}>
          {children}
        </Aria.Dialog>
      </Aria.Modal>
    </Aria.ModalOverlay>
  );
}

export function Dialog({ children, onClose = closeDialog, ...props }: ModalProps) {
  return (
    <Modal {...props} onClose={onClose}>
      <div className="bar">
        <h2 className="grow clip">{props.title}</h2>
        <IconButton icon={X} label="Close" excludeFromTabOrder onPress={onClose} />
      </div>
      {children}
    </Modal>
  );
}

interface FormDialogProps extends Omit<ModalProps, "onClose"> {
  /** The label of the button that submits. */
  action: string;
  canSubmit?: boolean;
  /** The dialog closes when this succeeds, and shows the error when it does not. */
  onSubmit: () => unknown;
}

export function FormDialog({ action, canSubmit = true, onSubmit, children, ...props }: FormDialogProps) {
  const [pending, setPending] = useState(false);
  const [error, setError] = useState<StudioError>();
  const submit = async (event: Pick<Event, "preventDefault">) => {
    event.preventDefault();
    if (pending || !canSubmit) return;
    const { serial } = useShown.getState();
    setPending(true);
    try {
      await onSubmit();
      if (useShown.getState().serial === serial) closeDialog();
    } catch (thrown) {
      setError(asError(thrown));
    } finally {
      setPending(false);
    }
  };
  const latestSubmit = useLatest(submit);
  // On the window, since the focus may be on the dialog itself, outside the form.
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.repeat || !matches("mod+enter", event)) return;
      event.stopPropagation();
      // A number field hands over what was typed when it loses the focus.
      document.querySelector<HTMLElement>(".dialog")?.focus();
      event.preventDefault();
      setTimeout(() => latestSubmit.current(event));
    };
    window.addEventListener("keydown", onKey, true);
    return () => window.removeEventListener("keydown", onKey, true);
  }, [latestSubmit]);
  return (
    <Dialog {...props}>
      <form onSubmit={submit}>
        <div className="body stack">
          {children}
          {error && <ErrorNote error={error} />}
        </div>
        <footer>
          <Button variant="ghost" onPress={closeDialog}>
            Cancel
          </Button>
          <Button type="submit" variant="primary" shortcut="mod+enter" isPending={pending} isDisabled={!canSubmit}>
            {action}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}

interface Question {
  title: string;
  label: string;
  action: string;
  hint?: ReactNode;
  placeholder?: string;
  initial?: string;
  mono?: boolean;
  onAnswer: (text: string) => unknown;
}

/** Asks for one line of text, such as a name or a reason. */
export const ask = (question: Question) => openDialog(<QuestionDialog {...question} />);

function QuestionDialog({ title, action, initial = "", onAnswer, ...field }: Question) {
  const [text, setText] = useState(initial);
  return (
    <FormDialog title={title} action={action} canSubmit={text.trim() !== ""} onSubmit={() => onAnswer(text.trim())}>
      <TextField {...field} autoFocus value={text} onChange={setText} />
    </FormDialog>
  );
}
