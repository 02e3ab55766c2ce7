import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronsDownUp, ChevronsUpDown, ChevronUp, MessagesSquare, Search } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Quote, TranscriptPage } from "../api/generated";
import { refresh, usePages, useRead } from "../api/queries";
import { IconButton } from "../components/Button";
import { SearchField } from "../components/Fields";
import { Empty, Loaded } from "../components/States";
import { useLatest, useSettled } from "../lib/hooks";
import { useCommands } from "../shell/commands";
import { EventRow } from "./EventRow";

interface TranscriptProps {
  dir: string;
  live: boolean;
  title: ReactNode;
  quote?: Quote;
}

const LIVE_EVERY_MS = 1000;
const events = (page: TranscriptPage) => page.events;

/** Only the events in view are read and drawn, so its length makes no difference. */
export function Transcript({ dir, live, title, quote }: TranscriptProps) {
  const [typed, setTyped] = useState("");
  const [hitNumber, setHitNumber] = useState(0);
  const [unfolded, setUnfolded] = useState(false);
  const [toggled, setToggled] = useState<Record<number, boolean>>({});
  const [scroller, field] = [useRef<HTMLElement>(null), useRef<HTMLInputElement>(null)];
  const query = useSettled(typed.trim());
  const { head, show, row } = usePages("trial_transcript", (page) => ({ dir, ...page }));
  const hits = useRead("search_transcript", query ? { dir, query } : null).data;
  const total = head.data?.total ?? 0;
  const current = hits?.length ? hitNumber % hits.length : undefined;
  const target = current === undefined ? quote?.position : hits?.[current]?.index;
  const marked = query || (quote?.text.trim().split("\n")[0] ?? "");

  const virtualizer = useVirtualizer({
    count: total,
    getScrollElement: () => scroller.current,
    estimateSize: () => 40,
    overscan: 4,
    paddingStart: 8,
    paddingEnd: 24,
  });
  const shown = virtualizer.getVirtualItems();
  const [first, last] = [shown[0]?.index ?? 0, shown.at(-1)?.index ?? 0];
  const fetchRange = useLatest(show);
  useEffect(() => fetchRange.current(first, last), [fetchRange, first, last]);
  const reachable = target !== undefined && target < total;
  useEffect(() => {
    if (reachable) virtualizer.scrollToIndex(target, { align: "start" });
  }, [virtualizer, target, reachable]);

  const following = useRef(true);
  useEffect(() => {
    if (live && following.current && total > 0) virtualizer.scrollToIndex(total - 1, { align: "end" });
  }, [virtualizer, live, total]);
  useEffect(() => {
    if (!live) return;
    const timer = setInterval(() => refresh("trial_transcript", "trial"), LIVE_EVERY_MS);
    return () => clearInterval(timer);
  }, [live]);

  const step = (by: number) => hits?.length && setHitNumber((hitNumber + by + hits.length) % hits.length);
  const fold = {
    title: unfolded ? "Fold everything" : "Unfold everything",
    icon: unfolded ? ChevronsDownUp : ChevronsUpDown,
    shortcut: "f",
    run: () => {
      setUnfolded(!unfolded);
      setToggled({});
    },
  };
  useCommands("Trial", [
    { title: "Search the transcript", icon: Search, shortcut: "/", run: () => field.current?.focus() },
    fold,
  ]);

  return (
    <div className="pane">
      <div className="bar">
        {title}
        <span className="grow" />
        <div className="row transcript-search">
          <SearchField
            ref={field}
            label="Search the transcript"
            value={typed}
            onChange={(text) => {
              setTyped(text);
              setHitNumber(0);
            }}
            onSubmit={() => step(1)}
          />
        </div>
        {hits && (
          <>
            <span className="faint small number" role="status">
              {current === undefined ? "No match" : `${current + 1} of ${hits.length}`}
            </span>
            <IconButton small icon={ChevronUp} label="Previous match" onPress={() => step(-1)} />
            <IconButton small icon={ChevronDown} label="Next match" onPress={() => step(1)} />
          </>
        )}
        <IconButton {...fold} label={fold.title} onPress={fold.run} />
      </div>
      <section
        ref={scroller}
        className="scroll transcript"
        aria-label="Events"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit does not make a scrolling region focusable by itself
        tabIndex={0}
        onScroll={({ currentTarget: it }) => {
          following.current = it.scrollHeight - it.scrollTop - it.clientHeight < 80;
        }}
      >
        <Loaded query={head}>
          {() =>
            total === 0 && (
              <Empty icon={MessagesSquare} title={live ? "Waiting for the agent" : "Nothing was recorded"} />
            )
          }
        </Loaded>
        <div style={{ height: virtualizer.getTotalSize(), paddingTop: shown[0]?.start }}>
          {shown.map(({ index }) => {
            const it = row(index, events);
            const open = toggled[index] ?? (unfolded || index === target);
            return (
              <div
                key={index}
                ref={virtualizer.measureElement}
                className="event"
                data-index={index}
                aria-current={index === target}
              >
                {it && (
                  <EventRow
                    dir={dir}
                    {...it}
                    open={open}
                    query={marked}
                    onToggle={() => setToggled({ ...toggled, [index]: !open })}
                  />
                )}
              </div>
            );
          })}
        </div>
      </section>
    </div>
  );
}
