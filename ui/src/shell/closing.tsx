import { saveAll, unsavedDrafts } from "../api/autosave";
import { useJobs } from "../api/jobs";
import { shell } from "../api/shell";
import { FormDialog, openDialog } from "../components/Dialog";
import { written } from "../deid/decisions";

/** Writes what is not on disk yet, and asks only if closing would still lose something. */
export async function closeWindow() {
  await Promise.all([saveAll(), written()]);
  const losses = [
    ...unsavedDrafts().map((key) => `${key} could not be saved.`),
    ...useJobs.getState().jobs.map(({ title }) => `${title} will stop. What it has finished is kept.`),
  ];
  await shell.answerClosing(losses.length === 0);
  if (losses.length === 0) return;
  openDialog(
    <FormDialog title="Close the window?" action="Close it" onSubmit={() => shell.answerClosing(true)}>
      {losses.map((loss) => (
        <p key={loss}>{loss}</p>
      ))}
    </FormDialog>,
  );
}
