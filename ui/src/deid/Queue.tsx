import { CircleCheck, ListFilter, Search, SearchX } from "lucide-react";
import { memo, useDeferredValue, useEffect, useMemo, useRef, useState } from "react";
import * as Aria from "react-aria-components";
import type { Decision, DeidSummary, PrivateFinding, PrivateKind, QueuePage } from "../api/generated";
import { usePages } from "../api/queries";
import { Glyph } from "../components/Badges";
import { Keys } from "../components/Button";
import { SearchField, Select, Switch } from "../components/Fields";
import { Empty, Loaded } from "../components/States";
import { VirtualList } from "../components/VirtualList";
import { useLatest, useSettled } from "../lib/hooks";
import { figure } from "../lib/words";
import { useCommands } from "../shell/commands";
import { decide, useDecision } from "./decisions";
import { FindingPane } from "./FindingPane";
import { ALL_DECISIONS, DECISIONS, KINDS, NOT_DECIDED, verbOf } from "./kinds";

/** How far up the list the selected finding is looked for, when decided ones have left above it. */
const LOOK_BACK = 50;
const items = (page: QueuePage) => page.items;

export function Queue({ name, summary }: { name: string; summary: DeidSummary }) {
  const [typed, setTyped] = useState("");
  const [kind, setKind] = useState<PrivateKind | null>(null);
  const [undecided, setUndecided] = useState(false);
  const [cursor, setCursor] = useState<{ index: number; id?: string }>({ index: 0 });
  const [field, list] = [useRef<HTMLInputElement>(null), useRef<HTMLDivElement>(null)];
  const search = useSettled(typed.trim());
  const { head, show, row } = usePages("deid_queue", (page) => ({
    name,
    filter: { kind, undecided, search },
    ...page,
  }));
  useEffect(() => setCursor({ index: 0 }), [kind, undecided, search]);

  const total = head.data?.total ?? 0;
  const nearby = Array.from({ length: LOOK_BACK }, (_, back) => cursor.index - back);
  const selected =
    nearby.find((at) => cursor.id && row(at, items)?.id === cursor.id) ?? Math.min(cursor.index, total - 1);
  const finding = row(selected, items);
  const select = (index: number) => setCursor({ index, id: row(index, items)?.id });
  const choose = (decision: Decision) => {
    if (!finding) return;
    decide(name, finding, decision);
    select(Math.min(selected + 1, total - 1));
  };

  useCommands("De-identify", [
    ...ALL_DECISIONS.map((decision) => ({
      title: `${verbOf(decision, finding?.kind ?? "term")} this finding`,
      icon: DECISIONS[decision].icon,
      shortcut: DECISIONS[decision].key,
      disabled: !finding,
      run: () => choose(decision),
    })),
    { title: "Filter the findings", icon: Search, shortcut: "/", run: () => field.current?.focus() },
  ]);
  const kinds = summary.kinds.map((it) => ({
    id: it.kind,
    ...KINDS[it.kind],
    label: `${KINDS[it.kind].label} (${figure(it.count)})`,
  }));
  // The list answers a key first, and the larger pane follows.
  const shown = useDeferredValue(finding);
  const latestChoose = useLatest(choose);
  const pane = useMemo(
    () => shown && <FindingPane name={name} finding={shown} onDecide={(it) => latestChoose.current(it)} />,
    [name, shown, latestChoose],
  );
  const filtered = kind !== null || search !== "";

  return (
    <div className="panes">
      <div className="pane queue">
        <div className="bar">
          <SearchField
            ref={field}
            label="Filter"
            value={typed}
            onChange={setTyped}
            onLeave={() => list.current?.focus()}
          />
          <Select
            hideLabel
            label="Kind"
            choices={[{ id: "all", label: "All kinds" }, ...kinds]}
            value={kind ?? "all"}
            onChange={(id) => setKind(id === "all" ? null : id)}
            trigger={
              <Aria.Button className="button ghost small">
                <ListFilter />
                <Aria.SelectValue>{kind ? KINDS[kind].label : "All kinds"}</Aria.SelectValue>
              </Aria.Button>
            }
          />
        </div>
        <Loaded query={head}>
          {() =>
            total === 0 ? (
              <Empty
                icon={filtered ? SearchX : CircleCheck}
                title={filtered ? "No finding matches" : "Nothing to decide"}
              />
            ) : (
              <VirtualList
                ref={list}
                autoFocus
                label="Findings, worst first"
                count={total}
                rowHeight={44}
                selected={selected}
                onSelect={select}
                onEnter={() => finding && choose(finding.recommended)}
                onRange={show}
              >
                {(index) => {
                  const it = row(index, items);
                  return it ? <QueueRow finding={it} /> : <span className="faint">Loading</span>;
                }}
              </VirtualList>
            )
          }
        </Loaded>
        <div className="bar foot">
          <Switch isSelected={undecided} onChange={setUndecided}>
            Undecided only
          </Switch>
          <span className="grow" />
          <Keys shortcut="enter" /> As advised
        </div>
      </div>
      {finding ? (
        pane
      ) : (
        <Empty icon={Search} title="No finding is selected">
          Select any text and press T to add a name that the scan missed.
        </Empty>
      )}
    </div>
  );
}

const QueueRow = memo(function QueueRow({ finding }: { finding: PrivateFinding }) {
  const { kind, value, replacement, count } = finding;
  const decision = useDecision(finding);
  const outcome =
    decision === "replace" && replacement
      ? `→ ${replacement}`
      : decision && `· ${DECISIONS[decision].label.toLowerCase()}`;
  return (
    <>
      <Glyph look={decision ? DECISIONS[decision] : NOT_DECIDED} />
      <div className="grow">
        <div className="mono clip">{value}</div>
        <div className="faint small clip">
          {KINDS[kind].label}
          {outcome && ` ${outcome}`}
        </div>
      </div>
      {count > 0 && <span className="faint small number">{figure(count)}</span>}
    </>
  );
});
