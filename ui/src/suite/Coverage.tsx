import { Grid2x2, Target, TriangleAlert } from "lucide-react";
import { useState } from "react";
import type { Coverage as Counts } from "../api/generated";
import { useRead } from "../api/queries";
import { Button, IconButton, Link } from "../components/Button";
import { FormDialog, openDialog } from "../components/Dialog";
import { NumberField } from "../components/Fields";
import { Fold, Meter, Scroll, Section } from "../components/Layout";
import { Banner, Empty, Loaded } from "../components/States";
import { Sentence } from "../components/Text";
import { counted, percent, titled } from "../lib/words";
import { editSettings } from "../settings/document";
import { go } from "../shell/route";

type TagCounts = Counts["tags"][number];

export function Coverage({ suite, onNewSuite }: { suite: string | null; onNewSuite: () => void }) {
  const taskLink = (task: string) => <Link onPress={() => go({ screen: "author", task })}>{task}</Link>;
  return (
    <Loaded query={useRead("suite_coverage", { suite })}>
      {({ tasks, tags, gaps, near_duplicates }) =>
        tasks === 0 ? (
          <Empty icon={Grid2x2} title="No tasks to count" />
        ) : (
          <Scroll label="Coverage">
            <div className="page broad">
              {!suite && (
                <Banner
                  tone="plain"
                  action={
                    <Button small onPress={onNewSuite}>
                      New suite…
                    </Button>
                  }
                >
                  This is the mix of the whole studio, {counted(tasks, "task")}. A suite can have a target mix to be
                  held against.
                </Banner>
              )}
              {gaps.length > 0 && (
                <div className="card rows">
                  <Fold
                    initially={gaps.length <= 3}
                    summary={
                      <>
                        <TriangleAlert data-tone="warn" />
                        <span className="grow">{counted(gaps.length, "gap")}</span>
                      </>
                    }
                  >
                    {gaps.map((gap) => (
                      <p key={gap} className="soft">
                        <Sentence text={gap} />
                      </p>
                    ))}
                  </Fold>
                </div>
              )}
              <div className="mix">
                {tags.map((it) => (
                  <Tag key={it.tag} suite={suite} counts={it} />
                ))}
              </div>
              {near_duplicates.length > 0 && (
                <Section title="Near duplicates">
                  <ul className="card rows">
                    {near_duplicates.slice(0, 50).map(({ first, second, likeness }) => (
                      <li key={`${first} ${second}`} className="row">
                        {taskLink(first)} and {taskLink(second)}
                        <span className="grow end faint number">{percent(likeness)} alike</span>
                      </li>
                    ))}
                  </ul>
                </Section>
              )}
            </div>
          </Scroll>
        )
      }
    </Loaded>
  );
}

function Tag({ suite, counts }: { suite: string | null; counts: TagCounts }) {
  const { tag, values } = counts;
  const most = Math.max(1, ...values.map(({ count }) => count));
  const shown = values.filter(({ count, target }) => count > 0 || target || values.length < 8);
  const edit = suite && (
    <IconButton
      small
      icon={Target}
      label={`Set the target for ${tag}`}
      onPress={() => openDialog(<Targets suite={suite} counts={counts} />)}
    />
  );
  return (
    <div className="card pad">
      <Section title={titled(tag)} actions={edit}>
        {shown.length === 0 && <p className="faint small">No task has this tag.</p>}
        {shown.map(({ value, count, target }) => (
          <div key={value} className="share small">
            <span className={count ? "clip" : "clip faint"}>{value}</span>
            <Meter share={count / (target || most)} tone={!target ? "accent" : count < target ? "warn" : "good"} />
            <span className="faint number end">{target ? `${count} of ${target}` : count}</span>
          </div>
        ))}
      </Section>
    </div>
  );
}

function Targets({ suite, counts: { tag, values } }: { suite: string; counts: TagCounts }) {
  const known = useRead("tag_vocabulary", {}).data?.[tag] ?? [];
  const [wanted, setWanted] = useState(Object.fromEntries(values.map(({ value, target }) => [value, target ?? 0])));
  const save = () =>
    editSettings(({ suites }) => {
      const before = suites[suite];
      const target = {
        ...before?.target,
        [tag]: Object.fromEntries(Object.entries(wanted).filter(([, count]) => count > 0)),
      };
      return before ? { suites: { ...suites, [suite]: { ...before, target } } } : {};
    });
  return (
    <FormDialog title={`How many tasks of each ${titled(tag).toLowerCase()}`} action="Save" onSubmit={save}>
      <div className="targets">
        {known.map((value) => (
          <NumberField
            key={value}
            label={value}
            minValue={0}
            step={1}
            value={wanted[value] ?? 0}
            onChange={(count) => setWanted({ ...wanted, [value]: count })}
          />
        ))}
      </div>
    </FormDialog>
  );
}
