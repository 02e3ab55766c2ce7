import type { Cabin } from "../cabins/catalogue.ts";

const SERVICE_SHARE = 0.1;

export interface Quote {
  stay: number;
  cleaning: number;
  service: number;
}

export function quote(cabin: Cabin, nights: number): Quote {
  const stay = cabin.nightly * nights;
  return { stay, cleaning: cabin.cleaning, service: Math.round(stay * SERVICE_SHARE) };
}

export const total = ({ stay, cleaning, service }: Quote) => stay + cleaning + service;
