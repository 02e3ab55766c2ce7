import { readFileSync } from "node:fs";
import { type IncomingMessage, type Server, type ServerResponse, createServer } from "node:http";
import { json } from "node:stream/consumers";
import { pay } from "../orders/checkout.ts";
import { Orders } from "../orders/orders.ts";
import { priceOf } from "../shows/programme.ts";

const PAGE = readFileSync("public/checkout.html");

export function createShop(): Server {
  const orders = new Orders();

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const [, section, name, action] = (request.url ?? "").split("/");
    const cents = section === "buy" ? priceOf(name) : undefined;
    if (cents) return response.writeHead(303, { location: `/orders/${orders.open(cents).id}` }).end();

    const order = section === "orders" ? orders.find(name) : undefined;
    if (!order) return response.writeHead(404).end();
    if (action !== "pay") return response.writeHead(200, { "content-type": "text/html" }).end(PAGE);

    const { card } = (await json(request)) as { card: string };
    return response.writeHead((await pay(order, card)) === "paid" ? 200 : 402).end();
  }

  return createServer((request, response) => handle(request, response).catch(() => response.writeHead(502).end()));
}
