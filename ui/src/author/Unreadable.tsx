import type { StudioError } from "../api/generated";
import { Button } from "../components/Button";
import { ErrorNote } from "../components/States";
import { goToPlace } from "../shell/route";

/** Stands in for a form whose file cannot be read, and leads to the line at fault. */
export function Unreadable({ task, file, error }: { task: string; file: string; error: StudioError | null }) {
  if (!error) return null;
  const mend = (
    <Button small onPress={() => goToPlace(task, { file, line: error.line })}>
      Mend it
    </Button>
  );
  return <ErrorNote error={{ ...error, file }} action={mend} />;
}
