import { charge } from "../payments/coinpost.ts";
import type { Order } from "./orders.ts";

export async function pay(order: Order, card: string): Promise<"paid" | "declined"> {
  order.charge ??= await charge({ cents: order.cents, card, reference: order.id });
  return order.charge ? "paid" : "declined";
}
