const numbers = new Intl.NumberFormat("en");

export const figure = (value: number) => numbers.format(value);

/** "1 test", "2 tests". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${figure(count)} ${count === 1 ? noun : plural}`;
}

/** "too-easy" becomes "Too easy". */
export function titled(name: string): string {
  return capitalised(name.replaceAll(/[-_]/g, " "));
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const sentence = (text: string) => capitalised(/[\p{L}\d`)]$/u.test(text) ? `${text}.` : text);

export const span = ([low, high]: [number, number]) => `${Math.round(low * 100)}–${percent(high)}`;

export const percent = (share: number) => `${Math.round(share * 100)}%`;

/** An unknown cost is never shown as zero. */
export const dollars = (usd: number | null) => (usd === null ? "unknown" : `$${usd.toFixed(2)}`);

export function size(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["B", "kB", "MB", "GB"][power]}`;
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${seconds < 10 ? seconds.toFixed(1) : whole} s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function ago(when: Date, now = new Date()): string {
  const minutes = Math.floor((now.getTime() - when.getTime()) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return when.toLocaleDateString("en", { dateStyle: "medium" });
}

/** A name fit for a folder. Empty when the text has no Latin letter or digit. */
export function slug(text: string, maxWords = 6): string {
  const plain = text.normalize("NFKD").replaceAll(/\p{M}|['’]/gu, "");
  return (plain.toLowerCase().match(/[a-z0-9]+/g) ?? []).slice(0, maxWords).join("-");
}

/** `name`, or the first of `name-2`, `name-3` and so on that is not taken. */
export function unused(name: string, taken: readonly string[]): string {
  let candidate = name;
  for (let suffix = 2; taken.includes(candidate); suffix++) candidate = `${name}-${suffix}`;
  return candidate;
}

export const fileName = (path: string) => path.split(/[/\\]/).findLast(Boolean) ?? path;

/** Whether every word of `query` is somewhere in `text`, in any letter case. */
export function hasWords(text: string, query: string): boolean {
  const lower = text.toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

export const linesOf = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);
