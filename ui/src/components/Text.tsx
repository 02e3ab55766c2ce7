import { createElement, Fragment, type ReactNode } from "react";
import { sentence } from "../lib/words";

/** Pieces of one text, which have no identity to be keyed by. */
export const joined = (pieces: ReactNode[]) => createElement(Fragment, null, ...pieces);

/** A message from the core, with what it puts in backticks set as code. No other markup is read. */
export function Message({ text }: { text: string }) {
  const pieces = text.split(/`([^`\n]+)`/);
  return joined(pieces.map((piece, at) => (at % 2 ? createElement("code", { className: "quoted" }, piece) : piece)));
}

/** A message from the core, set as a sentence. */
export const Sentence = ({ text }: { text: string }) => <Message text={sentence(text)} />;

/** Text with each occurrence of `query` marked. */
export function Marked({ text, query }: { text: string; query: string }) {
  if (!query) return text;
  const pieces = text.split(new RegExp(`(${query.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i"));
  return joined(pieces.map((piece, at) => (at % 2 ? createElement("mark", null, piece) : piece)));
}
