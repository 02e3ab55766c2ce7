import assert from "node:assert/strict";
import { test } from "node:test";
import { startOrder } from "./buyer.ts";

test("a buyer pays", async () => {
  const order = await startOrder();
  assert.match(await order.pay("4242"), /Paid/);
  assert.equal(await order.charges(), 1);
});
