import assert from "node:assert/strict";
import { test } from "node:test";
import { createApp } from "../src/app.ts";
import { scroll, tickingApp } from "./board.ts";

const titles = (count: number) => Array.from({ length: count }, (_, index) => `Card ${index}`);
const sheet = (count: number) => ["Title", ...titles(count)].join("\n");
const newestFirst = (count: number) => titles(count).map((title) => `ida added ${title}`).reverse();

test("every imported card shows once, in order", () => {
  const app = tickingApp();
  app.importCards("launch", "ida", sheet(60));
  assert.deepEqual(scroll(app, "launch").flat(), newestFirst(60));
});

test("pages keep their size, and the last is not empty", () => {
  const app = tickingApp();
  app.importCards("launch", "ida", sheet(50));
  assert.deepEqual(scroll(app, "launch").map((page) => page.length), [25, 25]);
});

test("a card added while scrolling shifts nothing", () => {
  const app = tickingApp();
  app.importCards("launch", "ida", sheet(60));
  const { next } = app.feed("launch");
  app.addCard("launch", "ida", "Card 60");
  assert.deepEqual(scroll(app, "launch", next).flat(), newestFirst(35));
});

test("cards added in the same instant all show", () => {
  const app = createApp({ now: () => 5 });
  for (const title of titles(30)) app.addCard("launch", "ida", title);
  assert.deepEqual(scroll(app, "launch").flat(), newestFirst(30));
});

test("time still decides the order when a clock steps back", () => {
  let time = 1000;
  const app = createApp({ now: () => time-- });
  for (const title of titles(30)) app.addCard("launch", "ida", title);
  assert.deepEqual(scroll(app, "launch").flat(), newestFirst(30).reverse());
});

test("the audit export is whole too", () => {
  const app = tickingApp();
  app.importCards("launch", "ida", sheet(60));
  assert.equal(new Set(app.exportAudit("launch")).size, 60);
});
