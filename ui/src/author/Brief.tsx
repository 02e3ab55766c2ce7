import { CircleCheck, Replace } from "lucide-react";
import { useMemo } from "react";
import { useDraft } from "../api/autosave";
import type { PromptReview, TaskDraft } from "../api/generated";
import { useRead } from "../api/queries";
import { Button } from "../components/Button";
import { Editor, type Underline } from "../components/editor/Editor";
import { Findings } from "../components/Findings";
import { Scroll, Section } from "../components/Layout";
import { Menu } from "../components/Menu";
import { Loaded } from "../components/States";
import { useSettled } from "../lib/hooks";
import { withPseudonyms } from "../lib/pseudonyms";
import { counted, sentence } from "../lib/words";
import { useCommands } from "../shell/commands";
import { textDocument } from "./documents";
import { PromptMapPanel } from "./PromptMapPanel";
import { RubricPane } from "./RubricPane";
import { restateCommands } from "./Suggestions";
import { Tags } from "./Tags";
import { Unreadable } from "./Unreadable";

const PROMPT = "prompt.md";

export function Brief({ draft, line }: { draft: TaskDraft; line?: number }) {
  const prompt = useRead("read_task_file", { id: draft.id, path: PROMPT });
  return <Loaded query={prompt}>{({ text }) => <Writing draft={draft} onDisk={text ?? ""} line={line} />}</Loaded>;
}

/** The review of the prompt as it stood a moment ago, and its underlines. */
function useReview(id: string, typed: string) {
  const prompt = useSettled(typed, 250);
  const review = useRead("review_prompt", { id, prompt }, { keep: true });
  const spans = useRead("private_spans", { text: prompt, task: id }, { keep: true });
  const fresh = prompt === typed && !review.isPlaceholderData && !spans.isPlaceholderData;
  const underlines = useMemo<Underline[]>(
    () => [
      ...(spans.data ?? []).map(({ what, replacement, ...at }) => ({
        at,
        severity: "error" as const,
        message: sentence(`${what} must not leave`),
        replacement,
      })),
      ...(review.data?.marks ?? []).map(({ code, message, ...at }) => ({
        at,
        severity: code === "prompt-style" ? ("info" as const) : ("warning" as const),
        message: sentence(message),
      })),
    ],
    [spans.data, review.data],
  );
  return {
    prompt,
    review: review.data,
    underlines: fresh ? underlines : undefined,
    names: (fresh && spans.data) || [],
  };
}

function Writing({ draft, onDisk, line }: { draft: TaskDraft; onDisk: string; line?: number }) {
  const { id, file, rubric } = draft;
  const [text, setText] = useDraft(textDocument(id, PROMPT), onDisk);
  const { prompt, review, underlines, names } = useReview(id, text);
  const role = file?.tags.role ?? "developer";
  const guide = useRead("role_guides", {}).data?.find((it) => it.role === role);
  const restate = restateCommands(id, role, setText);
  const clear = {
    title: "Use pseudonyms",
    icon: Replace,
    shortcut: "alt+p",
    disabled: names.length === 0,
    run: () => setText(withPseudonyms(text, names)),
  };
  useCommands("Author", [clear, ...restate]);
  // Typing draws the editor alone again: these parts are large, and do not depend on each key.
  const tags = useMemo(() => file && <Tags id={id} onDisk={file} />, [id, file]);
  const criteria = useMemo(() => rubric && <RubricPane id={id} onDisk={rubric} />, [id, rubric]);
  const checks = useMemo(() => <Checks id={id} prompt={prompt} review={review} />, [id, prompt, review]);

  return (
    <div className="panes">
      <div className="pane">
        {tags ?? <Unreadable task={id} file="task.toml" error={draft.file_error} />}
        <div className="panes brief">
          <div className="pane">
            <div className="bar">
              <h2>Prompt</h2>
              <span className="grow faint small number">
                {counted(text.match(/\p{Script=Han}|[^\s\p{Script=Han}]+/gu)?.length ?? 0, "word")}
              </span>
              {!clear.disabled && (
                <Button small icon={clear.icon} onPress={clear.run}>
                  {clear.title}
                </Button>
              )}
              <Menu label="Ask a model to restate it" commands={restate} />
            </div>
            <Editor
              prose
              autoFocus
              label="Prompt"
              path={PROMPT}
              placeholder="Ask as a colleague would. Say what is wrong, and leave the cause to be found."
              value={text}
              line={line}
              underlines={underlines}
              onChange={setText}
            />
            {guide && (
              <div className="guide stack tight small">
                <p className="soft">
                  <strong>Asking as {role}.</strong> {sentence(guide.asks)}
                </p>
                {text.trim() === "" && <q className="faint">{guide.example}</q>}
              </div>
            )}
          </div>
          <div className="pane">
            {criteria ?? <Unreadable task={id} file="rubric.toml" error={draft.rubric_error} />}
          </div>
        </div>
      </div>
      {checks}
    </div>
  );
}

function Checks({ id, prompt, review }: { id: string; prompt: string; review: PromptReview | undefined }) {
  const status = useRead("task_status", { id });
  return (
    <aside className="pane evidence" aria-label="Checks">
      <Scroll label="Findings and what grading needs">
        <div className="pad stack roomy">
          <Loaded query={status}>
            {({ findings }) => (
              <Section title="Findings" note={findings.length > 0 && findings.length}>
                {findings.length > 0 ? (
                  <Findings task={id} findings={findings} />
                ) : (
                  <p className="row soft">
                    <CircleCheck data-tone="good" /> The checks find nothing wrong.
                  </p>
                )}
              </Section>
            )}
          </Loaded>
          {review && <PromptMapPanel task={id} prompt={prompt} map={review.map} />}
        </div>
      </Scroll>
    </aside>
  );
}
