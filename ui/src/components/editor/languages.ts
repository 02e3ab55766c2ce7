import { StreamLanguage, type StreamParser } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { fileName } from "../../lib/words";

type Load = () => Promise<Extension>;

const stream = (load: () => Promise<StreamParser<unknown>>) => async () => StreamLanguage.define(await load());
const script = (typescript: boolean) => async () =>
  (await import("@codemirror/lang-javascript")).javascript({ jsx: true, typescript });
const clike = (name: "c" | "cpp" | "csharp" | "java" | "kotlin") =>
  stream(async () => (await import("@codemirror/legacy-modes/mode/clike"))[name]);

/** File name endings to their language, which is fetched when first needed. */
const LANGUAGES: Record<string, Load> = {
  "py pyi": async () => (await import("@codemirror/lang-python")).python(),
  "md markdown": async () => (await import("@codemirror/lang-markdown")).markdown({ completeHTMLTags: false }),
  "js jsx mjs cjs json ipynb": script(false),
  "ts tsx mts cts": script(true),
  "rb rake gemspec gemfile rakefile": stream(async () => (await import("@codemirror/legacy-modes/mode/ruby")).ruby),
  go: stream(async () => (await import("@codemirror/legacy-modes/mode/go")).go),
  rs: stream(async () => (await import("@codemirror/legacy-modes/mode/rust")).rust),
  "sh bash": stream(async () => (await import("@codemirror/legacy-modes/mode/shell")).shell),
  "toml ini cfg": stream(async () => (await import("@codemirror/legacy-modes/mode/toml")).toml),
  "yaml yml": stream(async () => (await import("@codemirror/legacy-modes/mode/yaml")).yaml),
  "patch diff": stream(async () => (await import("@codemirror/legacy-modes/mode/diff")).diff),
  sql: stream(async () => (await import("@codemirror/legacy-modes/mode/sql")).standardSQL),
  "css scss": stream(async () => (await import("@codemirror/legacy-modes/mode/css")).css),
  "html xml svg": stream(async () => (await import("@codemirror/legacy-modes/mode/xml")).html),
  dockerfile: stream(async () => (await import("@codemirror/legacy-modes/mode/dockerfile")).dockerFile),
  "c h": clike("c"),
  "cc cpp hpp": clike("cpp"),
  cs: clike("csharp"),
  java: clike("java"),
  kt: clike("kotlin"),
};

export async function languageOf(path: string): Promise<Extension> {
  const ending = fileName(path).toLowerCase().split(".").at(-1) ?? "";
  return Object.entries(LANGUAGES).find(([endings]) => endings.split(" ").includes(ending))?.[1]() ?? [];
}
