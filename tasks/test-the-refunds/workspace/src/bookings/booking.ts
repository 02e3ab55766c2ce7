import type { Quote } from "../money/quote.ts";

export interface Booking {
  id: number;
  cabin: string;
  bookedAt: number;
  checkIn: number;
  checkOut: number;
  price: Quote;
  cancelled: boolean;
}

export type Party = "guest" | "host";
