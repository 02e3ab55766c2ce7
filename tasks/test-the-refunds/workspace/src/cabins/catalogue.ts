export interface Cabin {
  name: string;
  nightly: number;
  cleaning: number;
}

const CABINS: Cabin[] = [
  { name: "Corrie", nightly: 10_000, cleaning: 3_000 },
  { name: "High Shieling", nightly: 14_500, cleaning: 4_000 },
];

export function cabinNamed(name: string): Cabin {
  const cabin = CABINS.find((candidate) => candidate.name === name);
  if (!cabin) throw new Error(`there is no cabin called ${name}`);
  return cabin;
}
