import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Action, linter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension, StateEffect } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers, placeholder, tooltips } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { useLatest } from "../../lib/hooks";
import { smallestChange } from "../../lib/merge";
import type { EditorProps } from "./Editor";
import { languageOf } from "./languages";
import { proseTheme, theme } from "./theme";

/** Marks a change that came from the `value` prop, which must not be reported back as typing. */
const fromOutside = Annotation.define<boolean>();

function extensions({ label, value, prose, onChange, placeholder: hint }: EditorProps): Extension {
  const code = [lineNumbers(), highlightActiveLine(), bracketMatching(), indentOnInput(), highlightSelectionMatches()];
  return [
    theme,
    prose ? proseTheme : [code, indentUnit.of(/^(\t| {2,4})/m.exec(value)?.[0] ?? "    ")],
    history(),
    linter(null),
    // The editor clips what is drawn inside it.
    tooltips({ parent: document.body }),
    search({ top: true }),
    // In code, Tab indents, and Escape and then Tab leaves.
    keymap.of([
      ...defaultKeymap,
      ...historyKeymap,
      ...searchKeymap,
      ...lintKeymap,
      ...(prose || !onChange ? [] : [indentWithTab]),
    ]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    // The core turns CRLF to LF and back. With mixed line ends, a carriage return stays part of its line.
    EditorState.lineSeparator.of("\n"),
    EditorState.readOnly.of(!onChange),
    hint ? placeholder(hint) : [],
  ];
}

export default function CodeEditor(props: EditorProps) {
  const { path, value, underlines, line } = props;
  const parent = useRef<HTMLDivElement>(null);
  const latest = useLatest(props);
  const [view, setView] = useState<EditorView>();

  useEffect(() => {
    const report = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      const typed = docChanged && !transactions.some((transaction) => transaction.annotation(fromOutside));
      if (typed) latest.current.onChange?.(state.sliceDoc());
    });
    const made = new EditorView({
      doc: latest.current.value,
      extensions: [extensions(latest.current), report],
      parent: parent.current ?? undefined,
    });
    languageOf(path).then((language) => made.dispatch({ effects: StateEffect.appendConfig.of(language) }));
    // Someone who is going down the sidebar with the arrows keeps the focus.
    if (latest.current.autoFocus && !document.querySelector(".scrim, .sidebar .list:focus-visible")) made.focus();
    setView(made);
    return () => made.destroy();
  }, [path, latest]);

  // At once: a later effect could run after the next key, and would take that key back.
  useLayoutEffect(() => {
    if (!view || view.state.sliceDoc() === value) return;
    view.dispatch({ changes: smallestChange(view.state.sliceDoc(), value), annotations: fromOutside.of(true) });
  }, [view, value]);

  useEffect(() => {
    if (!view || !underlines) return;
    const { doc } = view.state;
    const placed = underlines.map(({ at, replacement, ...rest }) => {
      const { from, to } = typeof at === "number" ? doc.line(Math.min(Math.max(at, 1), doc.lines)) : at;
      const apply: Action["apply"] = (_, start, end) =>
        view.dispatch({ changes: { from: start, to: end, insert: replacement ?? "" } });
      const actions = replacement ? [{ name: `Use “${replacement}”`, apply }] : [];
      return { ...rest, actions, from: Math.min(from, doc.length), to: Math.min(to, doc.length) };
    });
    view.dispatch(setDiagnostics(view.state, placed));
  }, [view, underlines]);

  useEffect(() => {
    if (!view || !line) return;
    const { from, to } = view.state.doc.line(Math.min(line, view.state.doc.lines));
    const selection = { anchor: latest.current.onChange ? to : from, head: to };
    view.dispatch({ selection, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    view.focus();
  }, [view, line, latest]);

  return <div ref={parent} className="pane" />;
}
