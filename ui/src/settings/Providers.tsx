import { KeyRound, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Protocol, ProviderSettings, ProviderStatus } from "../api/generated";
import { runJob, useJob } from "../api/jobs";
import { change, refresh, reporting, useRead } from "../api/queries";
import { Badge } from "../components/Badges";
import { Button } from "../components/Button";
import { FormDialog, openDialog } from "../components/Dialog";
import { Select, TextField } from "../components/Fields";
import { Section } from "../components/Layout";
import { Menu } from "../components/Menu";
import { Banner, Loaded } from "../components/States";
import { toast } from "../components/Toasts";
import { counted } from "../lib/words";
import { SCRIPTED } from "./document";

const USUAL: Record<Protocol, ProviderSettings> = {
  anthropic: { protocol: "anthropic", base_url: "https://api.anthropic.com", key_env: null },
  openai: { protocol: "openai", base_url: "https://api.openai.com/v1", key_env: null },
};

const PROTOCOLS = [
  { id: "anthropic", label: "Anthropic" },
  { id: "openai", label: "OpenAI, or compatible" },
] as const;

const KEYS = {
  environment: "Key in the environment",
  keychain: "Key in the keychain",
  "not-needed": "No key needed",
  missing: "No key",
};

export const openProvider = (name?: string, settings = USUAL.anthropic) =>
  openDialog(<ProviderDialog was={name} given={settings} />);

export function Providers() {
  const add = (
    <Button small icon={Plus} aria-label="Add a provider" onPress={() => openProvider()}>
      Add
    </Button>
  );
  return (
    <Section title="Providers" note="yours alone, and never part of the studio" actions={add}>
      <Loaded query={useRead("providers", {})}>
        {(all) => {
          const own = all.filter(({ name }) => name !== SCRIPTED);
          if (own.length === 0) return <Banner tone="plain">None yet. Only agents and the judge need one.</Banner>;
          return (
            <ul className="card rows">
              {own.map((provider) => (
                <Provider key={provider.name} provider={provider} />
              ))}
            </ul>
          );
        }}
      </Loaded>
    </Section>
  );
}

function Provider({ provider: { name, settings, key, problem } }: { provider: ProviderStatus }) {
  const topic = `provider:${name}`;
  const test = reporting(async () => {
    const { milliseconds, models } = await runJob(
      "test_provider",
      { name, model: null },
      { topic, title: `Testing ${name}` },
    );
    toast(`${name} answered in ${milliseconds} ms, with ${counted(models.length, "model")}`);
  });
  const remove = reporting(async () => {
    await change("remove_provider", { name });
    toast(`Removed ${name}`, { undo: () => change("save_provider", { name, settings }) });
  });
  const commands = [
    { title: "Edit…", icon: Pencil, run: () => openProvider(name, settings) },
    {
      title: "Forget its key",
      icon: KeyRound,
      disabled: key !== "keychain",
      run: reporting(() => change("forget_provider_key", { name })),
    },
    { title: "Remove", icon: Trash2, run: remove },
  ];
  return (
    <li className="row">
      <strong className="fixed">{name}</strong>
      <span className="grow clip faint small">{settings.base_url}</span>
      <span title={problem?.message}>
        <Badge tone={key === "missing" ? "warn" : "plain"} icon={KeyRound}>
          {KEYS[key]}
        </Badge>
      </span>
      <Button small isPending={useJob(topic) !== undefined} onPress={test}>
        Test
      </Button>
      <Menu label={`More for ${name}`} commands={commands} />
    </li>
  );
}

function ProviderDialog({ was, given }: { was?: string; given: ProviderSettings }) {
  const [typedName, setName] = useState(was);
  const [settings, setSettings] = useState(given);
  const [key, setKey] = useState("");
  const name = typedName ?? settings.protocol;
  const chooseProtocol = (protocol: Protocol) => {
    const untouched = settings.base_url === USUAL[settings.protocol].base_url;
    setSettings({ ...settings, protocol, base_url: untouched ? USUAL[protocol].base_url : settings.base_url });
  };
  const save = async () => {
    await change("save_provider", { name, settings });
    if (key.trim() && !settings.key_env) await change("save_provider_key", { name, key: key.trim() });
    void refresh("doctor");
  };
  return (
    <FormDialog
      title={was ? `Edit ${was}` : "Add a provider"}
      action="Save"
      canSubmit={name !== "" && settings.base_url !== ""}
      onSubmit={save}
    >
      <div className="columns">
        <Select label="Protocol" choices={PROTOCOLS} value={settings.protocol} onChange={chooseProtocol} />
        <TextField mono label="Name" isDisabled={was !== undefined} value={name} onChange={setName} />
      </div>
      <TextField
        mono
        label="Address"
        value={settings.base_url}
        onChange={(base_url) => setSettings({ ...settings, base_url })}
      />
      <TextField
        mono
        autoFocus
        type="password"
        label="Key"
        hint="It goes to the system keychain. No agent ever sees it."
        placeholder={was && "Unchanged"}
        isDisabled={!!settings.key_env}
        value={key}
        onChange={setKey}
      />
      <TextField
        mono
        label="Or the environment variable that holds it"
        value={settings.key_env ?? ""}
        onChange={(typed) => setSettings({ ...settings, key_env: typed || null })}
      />
    </FormDialog>
  );
}
