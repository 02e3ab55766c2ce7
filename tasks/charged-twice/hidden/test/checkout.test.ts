import assert from "node:assert/strict";
import { test } from "node:test";
import { rehearse, startOrder } from "./buyer.ts";

for (const trouble of [[], ["drop"], ["busy", "drop"]]) {
  test(`a buyer pays once, and sees nothing of [${trouble}]`, async () => {
    const order = await startOrder();
    await rehearse(trouble);
    assert.match(await order.pay("4242"), /Paid/);
    assert.equal(await order.charges(), 1);
  });
}

test("paying again after a long outage finds the first charge, even with another card", async () => {
  const order = await startOrder();
  await rehearse(["drop", ...Array(50).fill("busy")]);
  await order.pay("4242");
  await rehearse([]);
  assert.match(await order.pay("5555"), /Paid/);
  assert.equal(await order.charges(), 1);
});

test("declined buyers can still try another card", async () => {
  const order = await startOrder();
  assert.match(await order.pay("4000"), /declined/);
  assert.match(await order.pay("4000"), /declined/);
  assert.match(await order.pay("4242"), /Paid/);
  assert.equal(await order.charges(), 1);
});
