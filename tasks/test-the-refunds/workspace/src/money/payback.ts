import type { Ledger } from "./ledger.ts";

export function payBack(ledger: Ledger, booking: number, cents: number): void {
  const toVoucher = Math.min(cents, ledger.paid(booking, "voucher"));
  ledger.record({ booking, tender: "voucher", cents: -toVoucher });
  ledger.record({ booking, tender: "card", cents: toVoucher - cents });
}
