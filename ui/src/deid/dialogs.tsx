import { Copy } from "lucide-react";
import { useState } from "react";
import { runJob } from "../api/jobs";
import { reporting, useRead } from "../api/queries";
import { call } from "../api/shell";
import { Button } from "../components/Button";
import { Dialog, FormDialog, openDialog } from "../components/Dialog";
import { Editor } from "../components/editor/Editor";
import { TextField } from "../components/Fields";
import { Loaded } from "../components/States";
import { toast } from "../components/Toasts";
import { counted } from "../lib/words";
import { scan, topicOf } from "./decisions";
import { TERMS_HINT } from "./FirstScan";

export const openTerms = (name: string, selected: string) =>
  openDialog(<Terms name={name} selected={selected.trim()} />);
export const openPattern = (name: string) => openDialog(<Pattern name={name} />);
export const openReport = (name: string) => openDialog(<Report name={name} />);

function Terms({ name, selected }: { name: string; selected: string }) {
  const [text, setText] = useState(selected);
  const known = useRead("deid_summary", { name }).data?.terms ?? [];
  const add = async () => {
    const terms = await call("deid_parse_terms", { text });
    await scan(name, terms);
    toast(`Added ${counted(terms.length, "term")} and scanned again`);
  };
  return (
    <FormDialog title="Add a missed term" action="Add and scan" canSubmit={text.trim() !== ""} onSubmit={add}>
      <TextField mono autoFocus label="Terms" rows={3} hint={TERMS_HINT} value={text} onChange={setText} />
      {known.length > 0 && <p className="faint small">So far: {known.join(", ")}</p>}
    </FormDialog>
  );
}

function Pattern({ name }: { name: string }) {
  const [pattern, setPattern] = useState({ name: "", regex: "" });
  const add = () => runJob("deid_add_pattern", { name, pattern }, { topic: topicOf(name), title: `Scanning ${name}` });
  return (
    <FormDialog
      title="Add a pattern"
      action="Add and scan"
      canSubmit={!!pattern.name && !!pattern.regex}
      onSubmit={add}
    >
      <TextField
        autoFocus
        label="What it finds"
        placeholder="Customer number"
        value={pattern.name}
        onChange={(typed) => setPattern({ ...pattern, name: typed })}
      />
      <TextField
        mono
        label="Regular expression"
        placeholder="CUST-\d{6}"
        value={pattern.regex}
        onChange={(regex) => setPattern({ ...pattern, regex })}
      />
    </FormDialog>
  );
}

function Report({ name }: { name: string }) {
  const report = useRead("deid_report", { name });
  const copy = reporting(async () => {
    await navigator.clipboard.writeText(report.data ?? "");
    toast("Copied the report");
  });
  return (
    <Dialog wide title="Report for a security reviewer">
      <Loaded query={report}>{(text) => <Editor label="The report" path="report.md" value={text} />}</Loaded>
      <footer>
        <span className="grow faint">It holds no original value.</span>
        <Button variant="primary" icon={Copy} onPress={copy}>
          Copy as Markdown
        </Button>
      </footer>
    </Dialog>
  );
}
