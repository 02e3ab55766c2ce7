import { total } from "../money/quote.ts";
import { DAY, HOUR } from "../time.ts";
import type { Booking, Party } from "./booking.ts";

function shareOfStay(notice: number): number {
  if (notice >= 14 * DAY) return 1;
  return notice >= 48 * HOUR ? 0.5 : 0;
}

export function owed(booking: Booking, by: Party, now: number): number {
  if (by === "host" || now - booking.bookedAt <= HOUR) return total(booking.price);
  return Math.round(booking.price.stay * shareOfStay(booking.checkIn - now)) + booking.price.cleaning;
}
