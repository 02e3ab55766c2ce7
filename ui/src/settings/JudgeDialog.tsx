import { useRead } from "../api/queries";
import { ScriptedBadge } from "../components/Badges";
import { FormDialog } from "../components/Dialog";
import { Facts } from "../components/Layout";
import { capitalised } from "../lib/words";
import { go } from "../shell/route";
import { SCRIPTED } from "./document";

/** Stands before a call to the judge's model, which costs money and sends something off the machine. */
export function JudgeDialog({ title, sends, onAsk }: { title: string; sends: string; onAsk: () => unknown }) {
  const settings = useRead("settings", {}).data;
  if (!settings) return null;
  const { judge } = settings;
  if (!judge) {
    return (
      <FormDialog title={title} action="Open Settings" onSubmit={() => go({ screen: "settings" })}>
        <p className="soft">This asks the judge's model, and no judge is set up yet.</p>
      </FormDialog>
    );
  }
  const model = (
    <span className="row">
      {judge.model}, at {judge.provider} {judge.provider === SCRIPTED && <ScriptedBadge />}
    </span>
  );
  return (
    <FormDialog title={title} action="Ask" onSubmit={onAsk}>
      <Facts
        facts={{
          Model: model,
          "Is sent": `${capitalised(sends)}, after the leak gate`,
          Cost: "Billed by your provider",
        }}
      />
    </FormDialog>
  );
}
