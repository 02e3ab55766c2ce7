import { type KeyboardEvent, useState } from "react";
import type { Matrix as Grid, Trial } from "../api/generated";
import { useRead } from "../api/queries";
import { type Look, MET, OUTCOMES, ScriptedBadge, UNDECIDED, UNMET } from "../components/Badges";
import { Link } from "../components/Button";
import { Section } from "../components/Layout";
import { Loaded } from "../components/States";
import { SCRIPTED } from "../settings/document";
import { go } from "../shell/route";

const CELLS = { met: MET, unmet: UNMET, undecided: UNDECIDED };
const KINDS = { target: "Target", guard: "Guard", criterion: "Rubric" };
const MOST_SHOWN = 12;

/** Tests and criteria by trial. It is one stop for Tab, and the arrows move between its cells. */
export function Matrix({ id, trials }: { id: string; trials: Trial[] }) {
  const matrix = useRead("trial_matrix", { id });
  const scripted = trials.filter(({ settings }) => settings.provider === SCRIPTED).map(({ agent }) => agent);
  return (
    <Section title="Where trials fail" note="each cell opens its evidence">
      <Loaded query={matrix}>{(it) => <Table task={id} matrix={byAgent(it)} scripted={scripted} />}</Loaded>
    </Section>
  );
}

/** Agents take turns, so their trials come mixed. */
function byAgent({ trials, rows }: Grid): Grid {
  const order = [...trials.entries()].sort(([, a], [, b]) => a.agent.localeCompare(b.agent));
  return {
    trials: order.map(([, trial]) => trial),
    rows: rows.map((row) => ({ ...row, cells: order.flatMap(([at]) => row.cells[at] ?? []) })),
  };
}

const ARROWS: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

function moveFocus(event: KeyboardEvent<HTMLTableSectionElement>) {
  const step = ARROWS[event.key];
  const cell = (event.target as Element).closest("td");
  if (!step || !cell) return;
  event.preventDefault();
  const row = event.currentTarget.rows[(cell.parentElement as HTMLTableRowElement).sectionRowIndex + step[0]];
  row?.cells[cell.cellIndex + step[1]]?.querySelector("button")?.focus();
}

function Table({ task, matrix: { trials, rows }, scripted }: { task: string; matrix: Grid; scripted: string[] }) {
  const [all, setAll] = useState(false);
  const unmet = (row: Grid["rows"][number]) => row.cells.filter(({ state }) => state === "unmet").length;
  const shown = rows.toSorted((a, b) => unmet(b) - unmet(a)).slice(0, all ? undefined : MOST_SHOWN);
  const starts = trials.map(({ agent }, at) => agent !== trials[at - 1]?.agent);
  const groups = trials.flatMap(({ agent, dir }, at) => (starts[at] ? [{ agent, dir, at }] : []));

  const cell = (at: number, look: Look, about: string, focus?: { test?: string; criterion?: string }) => {
    const { dir = "", agent } = trials[at] ?? {};
    const label = `${agent}, trial ${at - starts.lastIndexOf(true, at) + 1}: ${look.label}. ${about}`;
    return (
      <td key={dir} className={starts[at] ? "first" : undefined}>
        <button
          type="button"
          className="cell"
          data-tone={look.tone}
          aria-label={label}
          title={label}
          tabIndex={at === 0 && !focus ? 0 : -1}
          onClick={() => go({ screen: "trial", task, dir, ...focus })}
        >
          <look.icon />
        </button>
      </td>
    );
  };

  return (
    <>
      <div className="card matrix">
        <table>
          <thead>
            <tr>
              <td />
              {groups.map(({ agent, dir, at }, position) => (
                <th
                  key={dir}
                  className="first"
                  scope="colgroup"
                  colSpan={(groups[position + 1]?.at ?? trials.length) - at}
                >
                  {agent} {scripted.includes(agent) && <ScriptedBadge />}
                </th>
              ))}
            </tr>
          </thead>
          <tbody onKeyDown={moveFocus}>
            <tr className="outcomes">
              <th scope="row">Outcome</th>
              {trials.map(({ outcome }, at) => cell(at, OUTCOMES[outcome], ""))}
            </tr>
            {shown.map(({ kind, id, cells }) => (
              <tr key={`${kind} ${id}`}>
                <th scope="row" title={id}>
                  <span className="row">
                    <span className="kind faint small">{KINDS[kind]}</span>
                    <code className="clip">{id.split("::").at(-1)}</code>
                  </span>
                </th>
                {cells.map(({ state, note }, at) =>
                  cell(at, CELLS[state], note ?? id, kind === "criterion" ? { criterion: id } : { test: id }),
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > shown.length && <Link onPress={() => setAll(true)}>Show all {rows.length} rows</Link>}
    </>
  );
}
