import type { StudioError } from "./generated";

/** The core's own error, or anything else that was thrown in the same form. */
export function asError(thrown: unknown): StudioError {
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "hint" in thrown) {
    return thrown as StudioError;
  }
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  return {
    code: "internal",
    message,
    hint: "This is a fault in Taskwright. Please report it.",
    file: null,
    line: null,
  };
}

export function place({ file, line }: { file: string | null; line: number | null }): string {
  return line === null ? (file ?? "") : `${file}:${line}`;
}
