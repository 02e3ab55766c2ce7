import { type App, createApp } from "../src/app.ts";

/** An app whose clock moves on by a second each time it is read. */
export function tickingApp(): App {
  let time = 1_700_000_000_000;
  return createApp({ now: () => (time += 1000) });
}

/** The feed's pages from `cursor` on, as a reader would scroll through them. */
export function scroll(app: App, board: string, cursor?: string): string[][] {
  const pages: string[][] = [];
  do {
    const page = app.feed(board, { cursor });
    pages.push(page.items.map((item) => item.text));
    cursor = page.next;
  } while (cursor && pages.length < 50);
  return pages;
}
