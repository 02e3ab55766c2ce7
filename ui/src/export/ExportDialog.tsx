import { useState } from "react";
import type { ExportFormat, ExportRequest, ExportResult } from "../api/generated";
import { runJob } from "../api/jobs";
import { useRead } from "../api/queries";
import { Link } from "../components/Button";
import { closeDialog, FormDialog } from "../components/Dialog";
import { type Choice, Select } from "../components/Fields";
import { PathField } from "../components/PathField";
import { Banner, ErrorNote } from "../components/States";
import { Sentence } from "../components/Text";
import { toast } from "../components/Toasts";
import { counted } from "../lib/words";
import { go } from "../shell/route";
import { Allow } from "./Checklist";

export const FORMATS: Choice<ExportFormat>[] = [
  { id: "harbor", label: "Harbor" },
  { id: "swe-bench", label: "SWE-bench" },
  { id: "plain", label: "Plain" },
];

const NETWORKS: Choice<ExportRequest["network"]>[] = [
  { id: "policy", label: "By Harbor's network policy", hint: "Lets an agent reach its model and nothing else." },
  { id: "none", label: "No network at all" },
];

export function requestFor(given: Partial<ExportRequest>): ExportRequest {
  return { ids: [], suite: null, out: "", format: "harbor", allow: [], network: "policy", ...given };
}

const LAST_FOLDER = "export-folder";

/** The last word before tasks leave the studio. For several tasks it has the choices that one task's screen has. */
export function ExportDialog({
  request: given,
  onDone,
}: {
  request: ExportRequest;
  onDone?: (result: ExportResult) => void;
}) {
  const [request, setRequest] = useState(given);
  const [out, setOut] = useState(localStorage.getItem(LAST_FOLDER) ?? "");
  const { data: plan, error, refetch } = useRead("export_plan", { request }, { keep: true });
  const tasks = plan?.tasks ?? [];
  const held = tasks.filter(({ ready }) => !ready);
  const several = given.ids.length !== 1;
  const run = async () => {
    const result = await runJob(
      "export",
      { request: { ...request, out: out.trim() } },
      { topic: "export", title: "Exporting" },
    );
    const refusal = result.refused.flatMap(({ checks }) => checks).find(({ state }) => state === "blocked");
    if (refusal) {
      void refetch();
      throw { ...refusal, code: "refused", hint: refusal.mend };
    }
    localStorage.setItem(LAST_FOLDER, out.trim());
    if (onDone) onDone(result);
    else toast(`Exported ${counted(result.tasks.length, "task")} to ${result.out}`);
  };
  const open = (task: string) => {
    closeDialog();
    go({ screen: "export", task });
  };
  return (
    <FormDialog
      title={`Export ${several ? counted(tasks.length, "task") : given.ids[0]}`}
      action="Export"
      canSubmit={out.trim() !== "" && tasks.length > 0 && held.length === 0}
      onSubmit={run}
    >
      <PathField
        label="Folder"
        hint="Each task gets a folder of its own inside it."
        autoFocus
        value={out}
        onChange={setOut}
      />
      <div className="columns">
        {several && (
          <Select
            label="Format"
            choices={FORMATS}
            value={request.format}
            onChange={(format) => setRequest({ ...request, format })}
          />
        )}
        {request.format === "harbor" && (
          <Select
            label="Keep the agent offline"
            choices={NETWORKS}
            value={request.network}
            onChange={(network) => setRequest({ ...request, network })}
          />
        )}
      </div>
      {several &&
        (["unproven", "too-easy"] as const).map(
          (it) =>
            tasks.some(({ verdict }) => verdict === it) && (
              <Allow key={it} it={it} allow={request.allow} onAllow={(allow) => setRequest({ ...request, allow })} />
            ),
        )}
      {error && <ErrorNote error={error} />}
      {held.length > 0 && (
        <Banner tone="warn">
          {counted(held.length, "task is", "tasks are")} not ready, so nothing can be written.
          {held.slice(0, 5).map(({ id, checks }) => (
            <p key={id} className="small">
              <Link onPress={() => open(id)}>{id}</Link>{" "}
              <Sentence text={checks.find(({ state }) => state === "blocked")?.message ?? ""} />
            </p>
          ))}
        </Banner>
      )}
    </FormDialog>
  );
}
