import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, type RefObject, useEffect, useId, useRef } from "react";
import { useLatest } from "../lib/hooks";

interface VirtualListProps {
  label: string;
  count: number;
  rowHeight: number;
  /** The row that the keyboard is on, or -1. */
  selected: number;
  onSelect: (index: number) => void;
  /** Enter was pressed on the row, or it was clicked. */
  onOpen?: (index: number) => void;
  /** Enter was pressed on the row. A click only selects it. */
  onEnter?: (index: number) => void;
  /** The rows in view changed: fetch them. */
  onRange?: (first: number, last: number) => void;
  onKeyDown?: (event: KeyboardEvent) => void;
  autoFocus?: boolean;
  ref?: RefObject<HTMLDivElement | null>;
  children: (index: number) => ReactNode;
}

const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 12,
  PageUp: -12,
  End: Infinity,
  Home: -Infinity,
};

/** A list of equal rows that draws only those in view. It is one stop for Tab, and the arrows move inside it. */
export function VirtualList(props: VirtualListProps) {
  const { label, count, rowHeight, selected, onSelect, onOpen, autoFocus, children } = props;
  const own = useRef<HTMLDivElement>(null);
  const list = props.ref ?? own;
  const id = useId();
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => list.current,
    estimateSize: () => rowHeight,
    overscan: 4,
    paddingStart: 6,
    paddingEnd: 6,
    // The keyboard keeps the next row in sight.
    scrollPaddingStart: rowHeight + 6,
    scrollPaddingEnd: rowHeight + 6,
  });
  const rows = virtualizer.getVirtualItems();
  const [first, last] = [rows[0]?.index ?? 0, rows.at(-1)?.index ?? 0];
  const onRange = useLatest(props.onRange);

  useEffect(() => void onRange.current?.(first, last), [onRange, first, last]);
  useEffect(() => {
    if (selected >= 0) virtualizer.scrollToIndex(selected);
  }, [virtualizer, selected]);
  useEffect(() => {
    if (autoFocus && !document.activeElement?.matches("input")) list.current?.focus();
  }, [autoFocus, list]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || count === 0) return;
    const step = STEPS[event.key];
    if (step) onSelect(Math.max(0, Math.min(count - 1, selected + step)));
    else if (event.key === "Enter" && selected >= 0) (props.onEnter ?? onOpen)?.(selected);
    else return props.onKeyDown?.(event);
    event.preventDefault();
  };

  return (
    <div
      ref={list}
      className="list scroll"
      role="listbox"
      aria-label={label}
      aria-activedescendant={selected >= first && selected <= last && count > 0 ? `${id}${selected}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: virtualizer.getTotalSize() }}>
        {rows.map(({ index, start }) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list holds the focus and takes the keys
          <div
            key={index}
            id={`${id}${index}`}
            className="list-row"
            role="option"
            aria-selected={index === selected}
            aria-posinset={index + 1}
            aria-setsize={count}
            style={{ top: start, height: rowHeight }}
            onClick={() => {
              onSelect(index);
              onOpen?.(index);
            }}
          >
            {children(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
