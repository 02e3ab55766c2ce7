import { useState } from "react";
import type { AgentSettings, Protocol } from "../api/generated";
import { refresh, useRead } from "../api/queries";
import { FormDialog, openDialog } from "../components/Dialog";
import { type Choice, NumberField, Select, TextField } from "../components/Fields";
import { Banner } from "../components/States";
import { Message } from "../components/Text";
import { toast } from "../components/Toasts";
import { editSettings, SCRIPTED, without } from "./document";

const NEW_AGENT: AgentSettings = {
  harness: "builtin",
  provider: null,
  model: null,
  effort: null,
  command: null,
  version: null,
  max_turns: null,
  context_tokens: null,
  enabled: null,
};

export const openAgent = (name?: string, agent = NEW_AGENT) => openDialog(<AgentDialog was={name} given={agent} />);

export function useProviderChoices(protocols?: Protocol[]): Choice<string>[] {
  const own = (useRead("providers", {}).data ?? []).filter(
    ({ name, settings }) => name !== SCRIPTED && (protocols?.includes(settings.protocol) ?? true),
  );
  return [
    ...own.map(({ name, settings }) => ({ id: name, label: name, hint: settings.base_url })),
    { id: SCRIPTED, label: "Scripted", hint: "For trying things. It is never evidence about a real model." },
  ];
}

function AgentDialog({ was, given }: { was?: string; given: AgentSettings }) {
  const [name, setName] = useState(was ?? "");
  const [agent, setAgent] = useState(given);
  const harnesses = useRead("harnesses", {}).data ?? [];
  const harness = harnesses.find(({ kind }) => kind === agent.harness);
  const providers = useProviderChoices(harness?.protocols);
  const existing = useRead("settings", {}).data?.agents ?? {};
  const taken = name !== was && name in existing;
  const set = (changed: Partial<AgentSettings>) => setAgent({ ...agent, ...changed });
  const isCommand = agent.harness === "command";
  const complete = name.trim() !== "" && !taken && (isCommand ? !!agent.command : !!agent.provider && !!agent.model);
  const save = async () => {
    const saved = isCommand ? agent : { ...agent, command: null };
    const undo = await editSettings(({ agents }) => ({ agents: { ...without(agents, was), [name.trim()]: saved } }));
    void refresh("doctor");
    toast(`Saved the agent ${name}`, { undo });
  };
  return (
    <FormDialog title={was ? `Edit ${was}` : "Add an agent"} action="Save" canSubmit={complete} onSubmit={save}>
      <div className="columns">
        <TextField
          mono
          autoFocus
          label="Name"
          placeholder="opus"
          isInvalid={taken}
          hint={taken && "Another agent has this name."}
          value={name}
          onChange={setName}
        />
        <Select
          label="Harness"
          choices={harnesses.map(({ kind, title }) => ({ id: kind, label: title }))}
          value={agent.harness}
          onChange={(kind) => set({ harness: kind })}
        />
      </div>
      {isCommand ? (
        <TextField
          mono
          rows={1}
          label="Command"
          hint={
            <Message text="It runs in the workspace, with the prompt in `$PROMPT_FILE`. What it prints is its reply." />
          }
          value={agent.command ?? ""}
          onChange={(command) => set({ command })}
        />
      ) : (
        <>
          <div className="columns">
            <Select
              label="Provider"
              choices={providers}
              value={agent.provider}
              onChange={(provider) => set({ provider })}
            />
            <TextField
              mono
              label="Model"
              value={agent.model ?? ""}
              onChange={(model) => set({ model: model || null })}
            />
          </div>
          <div className="columns">
            {harness?.effort && (
              <TextField
                label="Effort"
                placeholder="high"
                value={agent.effort ?? ""}
                onChange={(effort) => set({ effort: effort || null })}
              />
            )}
            <NumberField
              label="Most turns"
              minValue={1}
              step={1}
              value={agent.max_turns ?? Number.NaN}
              onChange={(turns) => set({ max_turns: turns || null })}
            />
            {harness?.context && (
              <NumberField
                label="Context, in tokens"
                minValue={1}
                step={1}
                value={agent.context_tokens ?? Number.NaN}
                onChange={(tokens) => set({ context_tokens: tokens || null })}
              />
            )}
          </div>
          {providers.length === 1 && (
            <Banner tone="plain">
              A real model needs a provider that this harness can speak to. Add one in Settings.
            </Banner>
          )}
        </>
      )}
    </FormDialog>
  );
}
