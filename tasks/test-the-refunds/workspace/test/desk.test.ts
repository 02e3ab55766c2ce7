import assert from "node:assert/strict";
import { test } from "node:test";
import { Desk } from "../src/bookings/desk.ts";
import { DAY } from "../src/time.ts";

const request = { cabin: "Corrie", checkIn: 30 * DAY, nights: 2 };

test("a booking charges the stay and both fees", () => {
  const desk = new Desk();
  assert.equal(desk.ledger.paid(desk.book(request, 0).id, "card"), 25_000);
});

test("a cabin is free again once its booking is cancelled", () => {
  const desk = new Desk();
  const booking = desk.book(request, 0);
  assert.throws(() => desk.book(request, 0));
  desk.cancel(booking, "guest", DAY);
  assert.equal(desk.book(request, DAY).id, 2);
});
