const CENTS: Record<string, number> = { quartet: 2400, festival: 9500 };

export function priceOf(show: string): number | undefined {
  return Object.hasOwn(CENTS, show) ? CENTS[show] : undefined;
}
