import type { ValidateRequest } from "../api/generated";
import { runJob } from "../api/jobs";
import { reporting } from "../api/queries";

export const topicOf = (task: string) => `validate:${task}`;

export function requestFor(ids: string[], more: Partial<ValidateRequest> = {}): ValidateRequest {
  return { ids, agents: [], trials: null, sandbox: null, controls_only: false, fresh: false, ...more };
}

export function aboutRun(ids: string[]) {
  const only = ids.length === 1 ? ids[0] : undefined;
  return { topic: topicOf(only ?? ""), title: `Validating ${only ?? "tasks"}` };
}

export const start = reporting((request: ValidateRequest) => runJob("validate", { request }, aboutRun(request.ids)));
