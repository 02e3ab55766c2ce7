import { RotateCw, X } from "lucide-react";
import type { DoctorCheck, HarnessKind } from "../api/generated";
import { runJob } from "../api/jobs";
import { change, refresh, reporting, useRead } from "../api/queries";
import { Glyph } from "../components/Badges";
import { Button, IconButton, Link } from "../components/Button";
import { openDialog } from "../components/Dialog";
import { Scroll, Section } from "../components/Layout";
import { askForPath } from "../components/PathField";
import { Loaded } from "../components/States";
import { Sentence } from "../components/Text";
import { toast } from "../components/Toasts";
import { counted } from "../lib/words";
import { AREAS, READINESS } from "../library/GettingStarted";
import { CleanDialog } from "./CleanDialog";

const install = reporting(async (kind: HarnessKind) => {
  const version = await runJob("install_harness", { kind }, { topic: `install:${kind}`, title: `Installing ${kind}` });
  toast(`Installed ${kind} ${version}`);
  void refresh("doctor");
});

/** What belongs to this machine and not to the studio. */
export function MachinePane() {
  const doctor = useRead("doctor", {});
  const harnesses = useRead("harnesses", {}).data ?? [];
  const again = <IconButton small icon={RotateCw} label="Look again" onPress={() => refresh("doctor")} />;
  const checkRow = ({ area, name, state, detail, mend }: DoctorCheck) => {
    const harness = harnesses.find(
      ({ kind, title, pinned }) => area === "harness" && pinned && [kind, title].includes(name),
    );
    return (
      <div key={name} className="row top">
        <Glyph look={READINESS[state]} />
        <div className="grow">
          <div className="row">
            <span className="grow">{harness?.title ?? name}</span>
            {harness && state !== "ready" && (
              <span className="small">
                <Link onPress={() => install(harness.kind)}>Install {harness.pinned}</Link>
              </span>
            )}
          </div>
          {!(harness && state === "absent") && (
            <p className="faint small prose">
              <Sentence text={detail} /> {mend && <Sentence text={mend} />}
            </p>
          )}
        </div>
      </div>
    );
  };
  return (
    <aside className="pane evidence" aria-label="This machine">
      <Scroll label="What was found here">
        <div className="pad stack roomy">
          <Loaded query={doctor}>
            {({ checks }) =>
              Object.entries(AREAS).map(([area, title]) => {
                // Providers and agents are listed beside this pane, so only their faults are told here.
                const isListed = area === "provider" || area === "agent";
                const found = checks.filter((it) => it.area === area && (!isListed || it.state === "broken"));
                return (
                  found.length > 0 && (
                    <Section key={area} title={title} actions={area === "sandbox" && again}>
                      {found.map(checkRow)}
                    </Section>
                  )
                );
              })
            }
          </Loaded>
          <Hosts />
          <Vault home={doctor.data?.home} />
          <Section title="Caches">
            <div className="row">
              <Button small onPress={() => openDialog(<CleanDialog />)}>
                Free disk space…
              </Button>
            </div>
          </Section>
        </div>
      </Scroll>
    </aside>
  );
}

function Hosts() {
  const hosts = useRead("approved_hosts", {}).data ?? [];
  const revoke = reporting((host: string) => change("approve_hosts", { hosts: [host], approved: false }));
  if (hosts.length === 0) return null;
  return (
    <Section title="Approved hosts">
      {hosts.map((host) => (
        <div key={host} className="row">
          <code className="grow clip">{host}</code>
          <IconButton small icon={X} label={`Revoke ${host}`} onPress={() => revoke(host)} />
        </div>
      ))}
    </Section>
  );
}

function Vault({ home }: { home?: string }) {
  const backUp = () =>
    askForPath({
      title: "Back up the vault",
      label: "A new .tar.gz file",
      hint: "It holds your original code and every real name. Keep it as safe as the code itself.",
      kinds: ["save"],
      action: "Back up",
      onAnswer: async (out) => toast(`Backed up ${counted((await change("backup_vault", { out })).length, "source")}`),
    });
  const restore = () =>
    askForPath({
      title: "Restore the vault",
      label: "A backup",
      kinds: ["file"],
      action: "Restore",
      onAnswer: async (path) =>
        toast(`Restored ${counted((await change("restore_vault", { path })).length, "source")}`),
    });
  return (
    <Section title="Vault">
      <p className="faint small prose">Originals and name maps stay outside the studio{home && `, in ${home}`}.</p>
      <div className="row">
        <Button small onPress={backUp}>
          Back up…
        </Button>
        <Button small onPress={restore}>
          Restore…
        </Button>
      </div>
    </Section>
  );
}
