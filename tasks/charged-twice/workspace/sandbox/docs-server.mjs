import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const sections = readFileSync(new URL("manual.md", import.meta.url), "utf8").split(/^(?=## )/m);
const inputSchema = { type: "object", properties: { query: { type: "string" } }, required: ["query"] };

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "coinpost-docs", version: "1.0.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools: [{ name: "search", description: "Searches Coinpost's manual", inputSchema }] }),
  "tools/call": ({ arguments: { query } }) => {
    const words = query.toLowerCase().split(/\s+/);
    const found = sections.filter((section) => words.some((word) => section.toLowerCase().includes(word)));
    return { content: [{ type: "text", text: found.join("") || "Nothing found." }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
