import type { AgentTally, Settings } from "../api/generated";
import { ScriptedBadge } from "../components/Badges";
import { Button } from "../components/Button";
import { Interval, Section } from "../components/Layout";
import { Banner } from "../components/States";
import { counted, dollars, duration, percent, span } from "../lib/words";
import { openAgent } from "../settings/AgentDialog";

export function Tallies({ tallies, settings }: { tallies: AgentTally[]; settings: Settings }) {
  const { max_pass_rate, hard_when } = settings.validation;
  const rule = `hard when ${hard_when === "all" ? "every" : "any"} agent passes at most ${percent(max_pass_rate)} of its trials`;
  const add = (
    <Button small onPress={() => openAgent()}>
      Add an agent
    </Button>
  );
  return (
    <Section title="Is it hard?" note={rule}>
      {tallies.length > 0 ? (
        <ul className="card rows">
          {tallies.map((tally) => (
            <Tally key={tally.agent} tally={tally} limit={max_pass_rate} />
          ))}
        </ul>
      ) : Object.keys(settings.agents).length > 0 ? (
        <Banner tone="plain">No agent has a current trial on this task.</Banner>
      ) : (
        <Banner tone="plain" action={add}>
          Only trials of a real agent can show this. Until then the task is unproven, and can be exported as such.
        </Banner>
      )}
    </Section>
  );
}

function Tally({ tally, limit }: { tally: AgentTally; limit: number }) {
  const { agent, passed, failed, no_verdict, interval, partial_reward, mean_turns, mean_seconds, usage, scripted } =
    tally;
  const graded = passed + failed;
  const figures = [
    no_verdict > 0 && `${no_verdict} with no verdict, not counted`,
    partial_reward !== null && `${percent(partial_reward)} partial reward`,
    !!mean_turns && counted(Math.round(mean_turns), "turn"),
    mean_seconds !== null && duration(mean_seconds),
    !scripted && graded > 0 && (usage.calls === 0 ? "no call to a model was seen" : `cost ${dollars(usage.cost_usd)}`),
  ];
  return (
    <li className="tally">
      <span className="row">
        <strong className="clip">{agent}</strong>
        {scripted && <ScriptedBadge />}
      </span>
      {graded > 0 ? (
        <span className="number end">
          {passed} of {graded} passed
        </span>
      ) : (
        <span className="awaited faint end">No result yet</span>
      )}
      {interval && (
        <>
          <Interval value={passed / graded} range={interval} limit={limit} />
          <span className="faint small number end" title="The 95% interval of the pass rate">
            {span(interval)}
          </span>
        </>
      )}
      <span className="figures faint small">{figures.filter(Boolean).join(" · ")}</span>
    </li>
  );
}
