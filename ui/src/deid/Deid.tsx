import "./deid.css";
import { FileText, Images, ListChecks, Plus, Regex, ShieldCheck, Undo2 } from "lucide-react";
import { useState } from "react";
import type { Applied, DeidSummary } from "../api/generated";
import { useJob } from "../api/jobs";
import { reporting, useRead } from "../api/queries";
import { Button, IconButton } from "../components/Button";
import { Segments } from "../components/Fields";
import { Meter } from "../components/Layout";
import { Menu } from "../components/Menu";
import { Banner, Loaded } from "../components/States";
import { Sentence } from "../components/Text";
import { figure } from "../lib/words";
import { useCommands } from "../shell/commands";
import { type NextStep, useNextStep } from "../shell/nextStep";
import { NoSource } from "../source/NoSource";
import { acceptAll, rewrite, topicOf, undo } from "./decisions";
import { openPattern, openReport, openTerms } from "./dialogs";
import { FirstScan } from "./FirstScan";
import { Gallery } from "./Gallery";
import { Proof } from "./Proof";
import { Queue } from "./Queue";

export default function Deid({ source }: { source: string | undefined }) {
  const summary = useRead("deid_summary", source ? { name: source } : null);
  if (!source) return <NoSource />;
  return (
    <Loaded query={summary}>
      {(it) => (it.scanned ? <Scanned name={source} summary={it} /> : <FirstScan name={source} />)}
    </Loaded>
  );
}

type View = "queue" | "images" | "proof";

function Scanned({ name, summary }: { name: string; summary: DeidSummary }) {
  const { findings, undecided, applied, can_undo, kinds, warnings } = summary;
  const [view, setView] = useState<View>(applied ? "proof" : "queue");
  const [last, setLast] = useState<Applied>();
  const pending = useJob(topicOf(name)) !== undefined;
  const images = kinds.find(({ kind }) => kind === "image")?.count ?? 0;

  const apply = reporting(async () => {
    setLast(await rewrite(name));
    setView("proof");
  });
  const step: NextStep | undefined =
    undecided > 0
      ? { title: `Accept ${figure(undecided)} as advised`, pending, run: () => acceptAll(name, undecided) }
      : applied
        ? undefined
        : { title: "Rewrite", pending, run: apply };
  const toProof = { title: "See the proof", run: () => setView("proof") };

  const views = [
    { id: "queue", label: "Findings", icon: ListChecks, count: findings } as const,
    ...(images > 0 ? [{ id: "images", label: "Images", icon: Images, count: images } as const] : []),
    { id: "proof", label: "Proof", icon: ShieldCheck } as const,
  ];
  const addTerm = {
    title: "Add a missed term…",
    icon: Plus,
    shortcut: "t",
    run: () => openTerms(name, String(getSelection() ?? "")),
  };
  const more = [
    { title: "Add a pattern of your own…", icon: Regex, run: () => openPattern(name) },
    { title: "Report for a security reviewer", icon: FileText, run: () => openReport(name) },
  ];
  useCommands("De-identify", [
    ...views.map(({ id, label, icon }, at) => ({
      title: `Show the ${label.toLowerCase()}`,
      icon,
      shortcut: `alt+${at + 1}`,
      run: () => setView(id),
    })),
    addTerm,
    { title: "Undo the last decision", icon: Undo2, shortcut: "u", disabled: !can_undo, run: () => undo(name) },
    ...more,
  ]);

  return (
    <>
      <div className="bar views">
        <Segments label="View" choices={views} value={view} onChange={setView} />
        <span className="grow" />
        <span className="faint small number" role="status">
          {undecided > 0 ? `${figure(findings - undecided)} of ${figure(findings)} decided` : "All decided"}
        </span>
        <span className="decided">
          <Meter share={findings ? 1 - undecided / findings : 1} tone={undecided ? "accent" : "good"} />
        </span>
        <IconButton
          icon={Undo2}
          label="Undo the last decision"
          shortcut="u"
          isDisabled={!can_undo}
          onPress={() => undo(name)}
        />
        <Button variant="ghost" icon={Plus} shortcut="t" onPress={addTerm.run}>
          Add a term
        </Button>
        <Menu label="More" commands={more} />
      </div>
      {[...new Set([...warnings, ...(last?.warnings ?? [])])].map((warning) => (
        <Banner key={warning} tone="warn">
          <Sentence text={warning} />
        </Banner>
      ))}
      {view === "proof" ? (
        <Proof name={name} summary={summary} last={last} before={step} />
      ) : (
        <Offer step={step ?? toProof} />
      )}
      {view === "queue" && <Queue name={name} summary={summary} />}
      {view === "images" && <Gallery name={name} />}
    </>
  );
}

function Offer({ step }: { step: NextStep }) {
  useNextStep(step);
  return null;
}
