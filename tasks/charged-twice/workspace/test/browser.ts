import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Readable, Writable } from "node:stream";

/** One tab of a headless Chromium, driven over its debugging pipe. */
export async function openTab() {
  const flags = ["--headless", "--remote-debugging-pipe", `--user-data-dir=${mkdtempSync(`${tmpdir()}/tab-`)}`];
  const browser = spawn(process.env.BROWSER ?? "chromium", [...flags, "about:blank"], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const messages = new EventEmitter();
  let unread = "";
  (browser.stdio[4] as Readable).setEncoding("utf8").on("data", (chunk) => {
    const whole = (unread + chunk).split("\0");
    unread = whole.pop() ?? "";
    for (const message of whole.map((text) => JSON.parse(text))) messages.emit(message.method ?? `${message.id}`, message);
  });

  let lastId = 0;
  async function send(method: string, params: object, sessionId?: string) {
    (browser.stdio[3] as Writable).write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
    const [{ result, error }] = await once(messages, `${lastId}`);
    if (error || result.exceptionDetails) throw new Error(JSON.stringify(error ?? result.exceptionDetails));
    return result;
  }

  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
  await send("Page.enable", {}, sessionId);
  await send("Runtime.evaluate", { expression: "0" }, sessionId);
  return {
    async visit(url: string) {
      await Promise.all([once(messages, "Page.loadEventFired"), send("Page.navigate", { url }, sessionId)]);
    },
    async evaluate(expression: string) {
      return (await send("Runtime.evaluate", { expression, awaitPromise: true }, sessionId)).result.value;
    },
    close: () => browser.kill("SIGKILL"),
  };
}
