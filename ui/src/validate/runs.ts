import type { ValidateRequest } from "../api/generated";
import { runJob } from "../api/jobs";
import { reporting } from "../api/queries";

export const topicOf = (task: string) => `validate:${task}`;

export function requestFor(ids: string[], more: Partial<ValidateRequest> = {}): ValidateRequest {
  return { ids, agents: [], trials: null, sandbox: null, controls_only: false, fresh: false, ...more };
}

export const start = reporting((request: ValidateRequest) => {
  const only = request.ids.length === 1 ? request.ids[0] : undefined;
  return runJob("validate", { request }, { topic: topicOf(only ?? ""), title: `Validating ${only ?? "tasks"}` });
});
