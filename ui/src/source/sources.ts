import type { SourceSummary } from "../api/generated";
import { useRead } from "../api/queries";

const NONE: SourceSummary[] = [];

export const useSources = () => useRead("sources", {}).data ?? NONE;

export const shortCommit = (id: string) => id.slice(0, 8);
