import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const charges = [];
const outcomes = new Map();
let trouble = [];

function charge(body, key) {
  if (outcomes.has(key)) return outcomes.get(key);
  const made = { id: `ch_${charges.length + 1}`, cents: body.cents, reference: body.reference };
  const outcome = body.card === "4000" ? [402, { error: "declined" }] : [201, made];
  if (outcome[0] === 201) charges.push(made);
  if (key) outcomes.set(key, outcome);
  return outcome;
}

createServer(async (request, response) => {
  const url = new URL(request.url, "http://localhost");
  const answer = (status, body) => response.writeHead(status).end(JSON.stringify(body));
  if (request.method === "GET") {
    return answer(200, charges.filter((made) => made.reference === url.searchParams.get("reference")));
  }
  const body = await json(request).catch(() => undefined);
  if (!body) return answer(400, { error: "the body is not JSON" });
  if (url.pathname === "/trouble") {
    trouble = body;
    return answer(200, {});
  }
  const mishap = trouble.shift();
  if (mishap === "busy") return answer(503, { error: "busy" });
  const outcome = charge(body, request.headers["idempotency-key"]);
  return mishap === "drop" ? request.socket.destroy() : answer(...outcome);
}).listen(4010, "127.0.0.1");
