import { ChevronDown, ChevronRight } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import type { Tone } from "./Badges";

interface SectionProps {
  title: string;
  /** Follows the title, quietly. */
  note?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, note, actions, children }: SectionProps) {
  return (
    <section className="section">
      <header className="row">
        <h2 className="fixed">{title}</h2>
        <span className="grow clip faint small">{note}</span>
        {actions}
      </header>
      {children}
    </section>
  );
}

/** A part that scrolls, and that the keyboard can scroll even when nothing in it takes focus. */
export function Scroll({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit does not make a scrolling region focusable by itself
    <section className="scroll" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

/** Names and values. A value that is absent leaves its row out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value !== null && value !== undefined)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

export function Stat({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className="stat">
      <strong className="number">{children}</strong>
      <span className="faint small">{label}</span>
    </div>
  );
}

/** A rate with its 95% interval on a scale from 0 to 1. `limit` draws the line that it is held against. */
export function Interval({ value, range, limit }: { value: number; range: [number, number] | null; limit?: number }) {
  const at = (share: number) => `${share * 100}%`;
  return (
    <span className="interval" aria-hidden>
      {range && <span className="range" style={{ left: at(range[0]), width: at(range[1] - range[0]) }} />}
      {limit !== undefined && <span className="limit" style={{ left: at(limit) }} />}
      <span className="point" style={{ left: at(value) }} />
    </span>
  );
}

/** A row that opens to show more. What is inside is not drawn until then. */
export function Fold({
  summary,
  initially = false,
  children,
}: {
  summary: ReactNode;
  initially?: boolean;
  children: ReactNode;
}) {
  const [open, setOpen] = useState(initially);
  return (
    <div className="stack fold">
      <button type="button" className="row" aria-expanded={open} onClick={() => setOpen(!open)}>
        {summary}
        {open ? <ChevronDown className="faint" /> : <ChevronRight className="faint" />}
      </button>
      {open && children}
    </div>
  );
}

/** A bar that repeats a figure written beside it. */
export function Meter({ share, tone = "accent" }: { share: number; tone?: Tone }) {
  return (
    <span className="meter" data-tone={tone}>
      <span style={{ width: `${Math.min(1, share) * 100}%` }} />
    </span>
  );
}
