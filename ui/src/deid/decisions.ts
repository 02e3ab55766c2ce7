/** A decision shows at once and is written afterwards, in order, so that the queue never waits. */

import { create } from "zustand";
import type { Decision, DeidSummary, PrivateFinding } from "../api/generated";
import { runJob } from "../api/jobs";
import { refresh, remember, reporting } from "../api/queries";
import { call } from "../api/shell";
import { offerUndo, toast } from "../components/Toasts";
import { afterAPause } from "../lib/pause";
import { counted } from "../lib/words";

const useUnwritten = create<Record<string, Decision | undefined>>(() => ({}));
let writing: Promise<unknown> = Promise.resolve();

export const useDecision = ({ id, decision }: PrivateFinding) => useUnwritten((all) => all[id]) ?? decision;

/** Resolves once every decision so far is in the vault. */
export const written = () => writing;

function inTurn(name: string, write: () => Promise<DeidSummary>) {
  writing = writing.then(reporting(async () => remember("deid_summary", { name }, await write())));
}

/** Reads the queue again once all is written. What was decided meanwhile stays on show until its own turn. */
function catchUp() {
  const unwritten = useUnwritten.getState();
  writing = writing.then(async () => {
    await refresh("deid_queue", "last_verification");
    if (useUnwritten.getState() === unwritten) useUnwritten.setState({}, true);
  });
  return writing;
}

// Reading it between two keys would delay the second.
const catchUpSoon = afterAPause(200, catchUp);

export function undo(name: string) {
  inTurn(name, () => call("deid_undo", { name }));
  return catchUp();
}

export function decide(name: string, { id }: PrivateFinding, decision: Decision) {
  useUnwritten.setState({ [id]: decision });
  offerUndo("the last decision", () => undo(name));
  inTurn(name, () => call("deid_decide", { name, ids: [id], decision }));
  catchUpSoon();
}

export function acceptAll(name: string, count: number) {
  inTurn(name, async () => {
    const summary = await call("deid_accept", { name });
    toast(`Took ${counted(count, "recommendation")}`, { undo: () => undo(name) });
    return summary;
  });
  return catchUp();
}

export const topicOf = (name: string) => `deid:${name}`;

export async function scan(name: string, terms: string[]) {
  await written();
  const summary = await runJob("deid_scan", { name, terms }, { topic: topicOf(name), title: `Scanning ${name}` });
  remember("deid_summary", { name }, summary);
}

export async function rewrite(name: string) {
  await written();
  const request = { terms: [], keep: [], keep_at: [], accept: false };
  const applied = await runJob("deid_apply", { name, request }, { topic: topicOf(name), title: `Rewriting ${name}` });
  remember("deid_summary", { name }, applied.summary);
  return applied;
}
