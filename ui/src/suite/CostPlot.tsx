import type { Standing } from "../api/generated";
import { Section } from "../components/Layout";
import { dollars, percent } from "../lib/words";

const [LEFT, RIGHT, TOP, BOTTOM] = [44, 400, 12, 190];

export function CostPlot({ rows }: { rows: Standing[] }) {
  const points = rows.flatMap(({ agent, scripted, pass_rate, mean_cost_usd: cost }) =>
    pass_rate && cost !== null ? [{ name: scripted ? `${agent} (scripted)` : agent, rate: pass_rate.value, cost }] : [],
  );
  const dearest = Math.max(0.01, ...points.map(({ cost }) => cost)) * 1.15;
  const x = (cost: number) => LEFT + (cost / dearest) * (RIGHT - LEFT);
  const y = (rate: number) => BOTTOM - rate * (BOTTOM - TOP);
  const label = points.map(({ name, rate, cost }) => `${name}: ${percent(rate)} at ${dollars(cost)}`).join(". ");
  return (
    <Section title="Cost against pass rate" note="for one trial">
      <div className="card pad grow">
        {points.length === 0 ? (
          <p className="faint">No agent's cost is known. It takes a call to a model that has a price.</p>
        ) : (
          <svg className="plot" viewBox="0 0 420 214" role="img" aria-label={label}>
            {[0, 0.5, 1].map((part) => (
              <g key={part}>
                <line x1={LEFT} x2={RIGHT} y1={y(part)} y2={y(part)} />
                <text x={LEFT - 8} y={y(part) + 4} textAnchor="end">
                  {percent(part)}
                </text>
                <text x={x(part * dearest)} y={BOTTOM + 18} textAnchor="middle">
                  {dollars(part * dearest)}
                </text>
              </g>
            ))}
            {points.map(({ name, rate, cost }) => (
              <g key={name}>
                <circle cx={x(cost)} cy={y(rate)} r={5} />
                <text
                  className="name"
                  x={x(cost) + (cost > dearest / 2 ? -9 : 9)}
                  y={y(rate) + (rate > 0.9 ? 14 : -5)}
                  textAnchor={cost > dearest / 2 ? "end" : "start"}
                >
                  {name}
                </text>
              </g>
            ))}
          </svg>
        )}
      </div>
    </Section>
  );
}
