import { BadRequest } from "./errors.ts";

/** Numbers as a string that clients hand back without reading. */
export function seal(numbers: number[]): string {
  return Buffer.from(numbers.join(".")).toString("base64url");
}

export function unseal(token: string): number[] {
  const numbers = Buffer.from(token, "base64url").toString().split(".").map(Number);
  if (!numbers.every(Number.isSafeInteger)) throw new BadRequest("the token is damaged");
  return numbers;
}
