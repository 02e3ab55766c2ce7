import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { after } from "node:test";
import { createShop } from "../src/web/server.ts";
import { openTab } from "./browser.ts";

const COINPOST = "http://127.0.0.1:4010";

const shop = createShop().listen(0, "127.0.0.1");
await once(shop, "listening");
const tab = await openTab();
after(() => {
  tab.close();
  shop.close().closeAllConnections();
});

export async function rehearse(trouble: string[]): Promise<void> {
  await fetch(`${COINPOST}/trouble`, { method: "POST", body: JSON.stringify(trouble) });
}

/** Opens the checkout page for a new order. */
export async function startOrder() {
  await rehearse([]);
  await tab.visit(`http://127.0.0.1:${(shop.address() as AddressInfo).port}/buy/quartet`);
  const reference = await tab.evaluate("location.pathname.split('/')[2]");
  return {
    /** Presses Pay, and gives what the page says in the end. */
    pay: (card: string): Promise<string> =>
      tab.evaluate(`new Promise((resolve) => {
        const notice = document.querySelector("[role=status]");
        const isOver = () => /Paid|declined|wrong/.test(notice.textContent);
        new MutationObserver(() => isOver() && resolve(notice.textContent)).observe(notice, { childList: true });
        document.querySelector("[name=card]").value = "${card}";
        document.querySelector("button").click();
      })`),
    charges: async (): Promise<number> => (await (await fetch(`${COINPOST}/charges?reference=${reference}`)).json()).length,
  };
}
