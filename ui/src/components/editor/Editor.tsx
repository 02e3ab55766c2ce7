import { lazy, Suspense } from "react";
import { Loading } from "../States";

export interface Underline {
  /** A whole line, from 1, or a range of the text. */
  at: number | { from: number; to: number };
  severity: "error" | "warning" | "info";
  message: string;
  /** Offered in its place. */
  replacement?: string | null;
}

export interface EditorProps {
  label: string;
  /** Decides the highlighting. Another path starts another undo history. */
  path: string;
  value: string;
  /** Without it, the text is read-only. */
  onChange?: (value: string) => void;
  /** For writing: a text typeface and no line numbers. */
  prose?: boolean;
  placeholder?: string;
  /** Keep the array's identity until they change; the editor moves them along with typing. */
  underlines?: readonly Underline[];
  /** A line to go to, from 1. */
  line?: number;
  autoFocus?: boolean;
}

// CodeMirror is a third of the program, and the first screen has no editor.
const CodeEditor = lazy(() => import("./CodeEditor"));

export function Editor(props: EditorProps) {
  return (
    <Suspense fallback={<Loading />}>
      <CodeEditor key={props.path} {...props} />
    </Suspense>
  );
}
