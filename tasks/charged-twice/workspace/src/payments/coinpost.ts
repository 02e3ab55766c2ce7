import { postJson } from "../platform/http.ts";

const ADDRESS = process.env.COINPOST_URL ?? "http://127.0.0.1:4010";

export interface ChargeRequest {
  cents: number;
  card: string;
  reference: string;
}

/** The id of the charge, or nothing if the card was declined. */
export async function charge(request: ChargeRequest): Promise<string | undefined> {
  const response = await postJson(`${ADDRESS}/charges`, request);
  if (response.status === 402) return undefined;
  if (!response.ok) throw new Error(`Coinpost answered ${response.status}`);
  return (await response.json()).id;
}
