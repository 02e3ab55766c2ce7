import { cabinNamed } from "../cabins/catalogue.ts";
import { Ledger } from "../money/ledger.ts";
import { payBack } from "../money/payback.ts";
import { quote, total } from "../money/quote.ts";
import { DAY } from "../time.ts";
import type { Booking, Party } from "./booking.ts";
import { owed } from "./terms.ts";

export interface Request {
  cabin: string;
  checkIn: number;
  nights: number;
  voucher?: number;
}

export class Desk {
  readonly ledger = new Ledger();
  private readonly bookings: Booking[] = [];

  book({ cabin, checkIn, nights, voucher = 0 }: Request, now: number): Booking {
    const checkOut = checkIn + nights * DAY;
    const clashes = (other: Booking) =>
      other.cabin === cabin && !other.cancelled && other.checkIn < checkOut && checkIn < other.checkOut;
    if (this.bookings.some(clashes)) throw new Error(`${cabin} is taken`);

    const price = quote(cabinNamed(cabin), nights);
    const booking = { id: this.bookings.length + 1, cabin, bookedAt: now, checkIn, checkOut, price, cancelled: false };
    const byVoucher = Math.min(voucher, total(price));
    this.ledger.record({ booking: booking.id, tender: "voucher", cents: byVoucher });
    this.ledger.record({ booking: booking.id, tender: "card", cents: total(price) - byVoucher });
    this.bookings.push(booking);
    return booking;
  }

  cancel(booking: Booking, by: Party, now: number): void {
    if (booking.cancelled) return;
    booking.cancelled = true;
    payBack(this.ledger, booking.id, owed(booking, by, now));
  }
}
