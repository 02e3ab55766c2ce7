export type Tender = "card" | "voucher";

export interface Movement {
  booking: number;
  tender: Tender;
  /** Negative for a refund. */
  cents: number;
}

export class Ledger {
  private readonly movements: Movement[] = [];

  record(movement: Movement): void {
    if (movement.cents !== 0) this.movements.push(movement);
  }

  paid(booking: number, tender: Tender): number {
    return this.sum(booking, tender, 1);
  }

  refunded(booking: number, tender: Tender): number {
    return this.sum(booking, tender, -1);
  }

  private sum(booking: number, tender: Tender, sign: number): number {
    return this.movements
      .filter((each) => each.booking === booking && each.tender === tender && Math.sign(each.cents) === sign)
      .reduce((sum, each) => sum + Math.abs(each.cents), 0);
  }
}
