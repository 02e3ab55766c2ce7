import { runJob } from "../api/jobs";
import { useRead } from "../api/queries";
import { Badge } from "../components/Badges";
import { Button } from "../components/Button";
import { Section } from "../components/Layout";
import { askForPath } from "../components/PathField";
import { toast } from "../components/Toasts";
import { topicOf } from "./decisions";

export function Dependencies({ name }: { name: string }) {
  const filter = { kind: "private-dependency", undecided: false, search: "" } as const;
  const found = useRead("deid_queue", { name, filter, offset: 0, limit: 100 }).data?.items ?? [];
  const vendored = useRead("source", { name }).data?.vendored ?? [];
  const all = [...new Set([...found.map(({ value }) => value), ...vendored])];
  if (all.length === 0) return null;
  const vendor = (dependency: string) =>
    askForPath({
      title: `Vendor ${dependency}`,
      label: "Its source code",
      hint: "It is copied into the workspace and de-identified under the same names.",
      kinds: ["folder", "file"],
      action: "Vendor",
      onAnswer: async (path) => {
        await runJob(
          "vendor_dependency",
          { name, dependency, path },
          { topic: topicOf(name), title: `Vendoring ${dependency}` },
        );
        toast(`Vendored ${dependency}. Review what it added.`);
      },
    });
  return (
    <Section title="Private dependencies" note="nobody outside your company can install these">
      <ul className="card rows">
        {all.map((dependency) => (
          <li key={dependency} className="row">
            <code className="grow clip">{dependency}</code>
            {vendored.includes(dependency) ? (
              <Badge tone="good">Vendored</Badge>
            ) : (
              <Button small onPress={() => vendor(dependency)}>
                Vendor…
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
