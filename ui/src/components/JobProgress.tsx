import { X } from "lucide-react";
import { cancelJob, type RunningJob } from "../api/jobs";
import { capitalised, figure } from "../lib/words";
import { Button, IconButton, Spinner } from "./Button";
import { Meter } from "./Layout";
import { Message } from "./Text";

/** A running job with its way to be cancelled. `compact` is for the sidebar. */
export function JobProgress({ job, compact }: { job: RunningJob; compact?: boolean }) {
  const { id, title, step, done, total, notes, cancelling } = job;
  const cancel = { small: true, isDisabled: cancelling, onPress: () => cancelJob(id) };
  return (
    <div className={compact ? "job card stack tight small" : "card pad stack tight"}>
      <div className="row">
        <Spinner />
        <strong className="grow clip">{title}</strong>
        {compact ? <IconButton {...cancel} icon={X} label={`Cancel: ${title}`} /> : <Button {...cancel}>Cancel</Button>}
      </div>
      <div className="row faint" role="status">
        <span className="grow clip">{cancelling ? "Cancelling" : capitalised(step)}</span>
        {total > 0 && (
          <span className="number">
            {figure(done)} of {figure(total)}
          </span>
        )}
      </div>
      {total > 0 && <Meter share={done / total} />}
      {!compact && notes.length > 0 && (
        <p className="soft small prose">
          <Message text={notes.slice(-5).join("\n")} />
        </p>
      )}
    </div>
  );
}
