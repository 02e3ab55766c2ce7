/** Verdicts, outcomes and severities. Each has a shape and a word, so none is told by colour alone. */

import {
  Check,
  Circle,
  CircleDashed,
  CircleDotDashed,
  Feather,
  Gem,
  Info,
  type LucideIcon,
  Minus,
  OctagonAlert,
  ScrollText,
  TriangleAlert,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Outcome, Severity, Verdict } from "../api/generated";

export type Tone = "plain" | "accent" | "good" | "warn" | "bad" | "info";

export interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

export const VERDICTS: Record<Verdict, Look> = {
  hard: { label: "Hard", tone: "good", icon: Gem },
  unproven: { label: "Unproven", tone: "info", icon: CircleDotDashed },
  "too-easy": { label: "Too easy", tone: "warn", icon: Feather },
  draft: { label: "Draft", tone: "plain", icon: CircleDashed },
  broken: { label: "Broken", tone: "bad", icon: OctagonAlert },
};

/** The summary without the verdict that it starts with, for where that is shown already. */
export const reasonFor = ({ verdict, summary }: { verdict: Verdict; summary: string }) =>
  summary.replace(`${VERDICTS[verdict].label}: `, "");

export const OUTCOMES: Record<Outcome, Look> = {
  pass: { label: "Pass", tone: "good", icon: Check },
  fail: { label: "Fail", tone: "bad", icon: X },
  "no-verdict": { label: "No verdict", tone: "plain", icon: Minus },
};

export const SEVERITIES: Record<Severity, Look> = {
  blocker: { label: "Blocker", tone: "bad", icon: OctagonAlert },
  warning: { label: "Warning", tone: "warn", icon: TriangleAlert },
  note: { label: "Note", tone: "plain", icon: Info },
};

export function Badge({ tone = "plain", icon: Icon, children }: Partial<Look> & { children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

/** A look's icon alone, with its word for screen readers. */
export function Glyph({ look: { icon: Icon, tone, label } }: { look: Look }) {
  return <Icon data-tone={tone} role="img" aria-label={label} />;
}

export const LookBadge = ({ look }: { look: Look }) => <Badge {...look}>{look.label}</Badge>;
export const VerdictBadge = ({ verdict }: { verdict: Verdict }) => <LookBadge look={VERDICTS[verdict]} />;
export const OutcomeBadge = ({ outcome }: { outcome: Outcome }) => <LookBadge look={OUTCOMES[outcome]} />;

/** Goes wherever a result of the built-in scripted model is shown. */
export const ScriptedBadge = () => (
  <span title="Played from a script. It is never evidence about a real model.">
    <Badge tone="warn" icon={ScrollText}>
      Scripted
    </Badge>
  </span>
);

export const MET: Look = { label: "Met", tone: "good", icon: Check };
export const UNMET: Look = { label: "Not met", tone: "bad", icon: X };
export const UNDECIDED: Look = { label: "Undecided", tone: "plain", icon: Minus };

export function TrialDots({ outcomes, most = 10 }: { outcomes: readonly Outcome[]; most?: number }) {
  if (outcomes.length === 0) return null;
  const count = (outcome: Outcome) => outcomes.filter((it) => it === outcome).length;
  const label = `${count("pass")} passed, ${count("fail")} failed, ${count("no-verdict")} with no verdict`;
  return (
    <span className="dots" role="img" aria-label={label} title={label}>
      {[...outcomes.slice(0, most).entries()].map(([position, outcome]) => {
        const Icon = outcome === "pass" ? Circle : OUTCOMES[outcome].icon;
        return <Icon key={position} data-tone={OUTCOMES[outcome].tone} />;
      })}
      {outcomes.length > most && <span className="faint small number">+{outcomes.length - most}</span>}
    </span>
  );
}
