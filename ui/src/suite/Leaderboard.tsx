import { Trophy } from "lucide-react";
import { useState } from "react";
import type { Estimate, Standing } from "../api/generated";
import { useRead } from "../api/queries";
import { ScriptedBadge } from "../components/Badges";
import { Button } from "../components/Button";
import { Segments, Select } from "../components/Fields";
import { Fold, Interval, Meter, Scroll, Section } from "../components/Layout";
import { Empty, Loaded } from "../components/States";
import { counted, dollars, percent, span, titled } from "../lib/words";
import { CostPlot } from "./CostPlot";

const WHOLE = "/";

export function Leaderboard({ suite, onValidate }: { suite: string | null; onValidate: () => void }) {
  const [by, setBy] = useState("role");
  const [slice, setSlice] = useState(WHOLE);
  const tags = ["domain", ...Object.keys(useRead("tag_vocabulary", {}).data ?? {})].map((id) => ({
    id,
    label: `By ${titled(id).toLowerCase()}`,
  }));
  return (
    <Loaded query={useRead("report", { suite, by }, { keep: true })}>
      {({ tasks, overall, slices, left_out }) => {
        if (overall.length === 0) {
          return (
            <Empty
              icon={Trophy}
              title="No trials yet"
              actions={<Button onPress={onValidate}>Validate these tasks…</Button>}
            >
              Once agents have run, they are ranked here, on the whole and by any tag.
            </Empty>
          );
        }
        const chosen = slices.find(({ value }) => value === slice);
        const rows = chosen?.rows ?? overall;
        const tabs = [
          { id: WHOLE, label: "All", count: tasks },
          ...slices.map(({ value, tasks: count }) => ({ id: value, label: value, count })),
        ];
        return (
          <Scroll label="Leaderboard">
            <div className="page broad">
              <div className="stack">
                <div className="row top slices">
                  <Segments label="Slice" choices={tabs} value={chosen ? slice : WHOLE} onChange={setSlice} />
                  <Select hideLabel label="Slice by" choices={tags} value={by} onChange={setBy} />
                </div>
                <Standings rows={rows} />
                {left_out.length > 0 && (
                  <Fold
                    summary={
                      <span className="faint small">{counted(left_out.length, "task is", "tasks are")} left out</span>
                    }
                  >
                    <pre className="output">{left_out.map(({ id, reason }) => `${id}: ${reason}`).join("\n")}</pre>
                  </Fold>
                )}
              </div>
              <div className="columns roomy">
                <Profiles rows={rows} />
                <CostPlot rows={rows} />
              </div>
            </div>
          </Scroll>
        );
      }}
    </Loaded>
  );
}

const share = (estimate: Estimate | null) => (estimate ? percent(estimate.value) : "–");

function Standings({ rows }: { rows: Standing[] }) {
  return (
    <div className="card">
      <table className="table standings">
        <thead>
          <tr>
            <th>Agent</th>
            <th>Pass rate, with its 95% interval</th>
            {["Partial", "Best of k", "Pass@k", "Turns", "Cost"].map((name) => (
              <th key={name} className="end">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={`${row.agent} ${row.settings}`}>
              <th scope="row" title={row.settings}>
                <span className="row">
                  <strong className="clip">{row.agent}</strong>
                  {row.scripted && <ScriptedBadge />}
                </span>
                <span className="faint small">
                  {counted(row.trials, "trial")} on {counted(row.tasks, "task")}, k = {row.k}
                  {row.no_verdict > 0 && `, ${row.no_verdict} with no verdict`}
                </span>
              </th>
              <td>
                <span className="row">
                  <strong className="rate number">{share(row.pass_rate)}</strong>
                  {row.pass_rate && <Interval value={row.pass_rate.value} range={row.pass_rate.interval} />}
                  <span className="span faint small number end">
                    {row.pass_rate?.interval && span(row.pass_rate.interval)}
                  </span>
                </span>
              </td>
              <td className="end">{share(row.partial_reward)}</td>
              <td className="end">{share(row.best_of_k)}</td>
              <td className="end">{share(row.pass_at_k)}</td>
              <td className="end">{row.mean_turns?.toFixed(0) ?? "–"}</td>
              <td className="end">{dollars(row.mean_cost_usd)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Profiles({ rows }: { rows: Standing[] }) {
  const profiled = rows.filter(({ dimensions }) => dimensions.length > 0);
  return (
    <Section title="Dimensions" note="the share of criteria met">
      <div className="card pad stack grow">
        {profiled.length === 0 && <p className="faint">Give criteria a dimension to see where each agent is weak.</p>}
        {profiled.map(({ agent, settings, scripted, dimensions }) => (
          <div key={`${agent} ${settings}`} className="stack tight">
            <span className="row">
              <strong>{agent}</strong>
              {scripted && <ScriptedBadge />}
            </span>
            {dimensions.map(({ dimension, score }) => (
              <div key={dimension} className="share long small">
                <span className="clip soft">{titled(dimension)}</span>
                <Meter share={score} />
                <span className="faint number end">{percent(score)}</span>
              </div>
            ))}
          </div>
        ))}
      </div>
    </Section>
  );
}
