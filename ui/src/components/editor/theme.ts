import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const underline = (colour: string) => ({
  backgroundImage: "none",
  paddingBottom: 0,
  textDecorationLine: "underline",
  textDecorationStyle: "wavy",
  textDecorationColor: `var(--${colour})`,
  textDecorationSkipInk: "none",
  textUnderlineOffset: "3px",
  backgroundColor: `var(--${colour}-wash)`,
});

const control = { border: "1px solid var(--line-strong)", borderRadius: "5px", background: "var(--surface)" };

export const theme = [
  EditorView.theme({
    "&": { flex: 1, minHeight: 0 },
    "&.cm-focused, .cm-content": { outline: "none" },
    ".cm-scroller": { font: "12.5px / 1.65 var(--mono)", fontVariantLigatures: "none" },
    ".cm-content": { padding: "10px 0", caretColor: "var(--accent)" },
    ".cm-placeholder": { color: "var(--text-faint)" },
    ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--text-faint)" },
    ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", padding: "0 8px" },
    ".cm-activeLine": { background: "none" },
    "&.cm-focused .cm-activeLine": { background: "#8888880f" },
    "&.cm-focused .cm-matchingBracket, .cm-selectionMatch": { background: "var(--selected)" },
    ".cm-searchMatch": { background: "var(--warn-wash)", outline: "1px solid var(--warn)" },
    ".cm-panels": { borderColor: "var(--line)", background: "var(--sunken)", color: "inherit" },
    ".cm-textfield, .cm-button": { ...control, fontSize: "12px" },
    ".cm-tooltip": { ...control, maxWidth: "420px", overflow: "hidden", background: "var(--raised)" },
    ".cm-diagnostic": { padding: "6px 10px", fontFamily: "var(--sans)", fontSize: "12px" },
    ".cm-lintRange-error": underline("bad"),
    ".cm-lintRange-warning": underline("warn"),
    ".cm-lintRange-info": underline("info"),
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.modifier], color: "var(--code-keyword)" },
      { tag: [tags.string, tags.regexp], color: "var(--code-string)" },
      { tag: [tags.number, tags.bool, tags.null, tags.atom], color: "var(--code-number)" },
      {
        tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.link],
        color: "var(--code-name)",
      },
      { tag: [tags.typeName, tags.className, tags.tagName], color: "var(--code-type)" },
      { tag: [tags.comment, tags.meta], color: "var(--text-faint)" },
      { tag: tags.inserted, color: "var(--good)" },
      { tag: tags.deleted, color: "var(--bad)" },
      { tag: [tags.heading, tags.strong], fontWeight: "600" },
      { tag: tags.monospace, fontFamily: "var(--mono)", fontSize: "0.9em" },
    ]),
  ),
];

export const proseTheme = EditorView.theme({
  "&.cm-editor .cm-scroller": { font: "14px / 1.65 var(--sans)" },
  "&.cm-editor .cm-content": { padding: "14px 0" },
  "&.cm-editor .cm-line": { padding: "0 16px" },
});
