import assert from "node:assert/strict";
import { test } from "node:test";
import { scroll, tickingApp } from "./board.ts";

test("the feed comes in pages, newest first", () => {
  const app = tickingApp();
  for (let number = 1; number <= 30; number++) app.addCard("launch", "ida", `Card ${number}`);
  const pages = scroll(app, "launch");
  assert.deepEqual([pages[0].length, pages[1].length, pages[0][0]], [25, 5, "ida added Card 30"]);
});

test("a quick run of moves shows once", () => {
  const app = tickingApp();
  const [card] = app.importCards("launch", "ida", 'Title,Column\n"Plan, roughly",Doing');
  for (const column of ["Done", "Doing", "Done"]) app.moveCard("launch", "ida", card.id, column);
  assert.deepEqual(scroll(app, "launch"), [["ida moved Plan, roughly", "ida added Plan, roughly"]]);
});
