import { ImageOff } from "lucide-react";
import { useState } from "react";
import type { PrivateFinding } from "../api/generated";
import { useRead } from "../api/queries";
import { Button } from "../components/Button";
import { Segments } from "../components/Fields";
import { Scroll } from "../components/Layout";
import { Loaded } from "../components/States";
import { figure } from "../lib/words";
import { decide, useDecision } from "./decisions";
import { ALL_DECISIONS, verbOf } from "./kinds";

const PAGE = 24;
const CHOICES = ALL_DECISIONS.map((id) => ({ id, label: verbOf(id, "image") }));

export function Gallery({ name }: { name: string }) {
  const [offset, setOffset] = useState(0);
  const filter = { kind: "image", undecided: false, search: "" } as const;
  return (
    <Loaded query={useRead("deid_queue", { name, filter, offset, limit: PAGE }, { keep: true })}>
      {({ total, items }) => (
        <>
          <Scroll label="Images">
            <ul className="gallery pad">
              {items.map((finding) => (
                <Tile key={finding.id} name={name} finding={finding} />
              ))}
            </ul>
          </Scroll>
          <div className="bar foot">
            <span className="grow clip">No scan reads pixels. Look for logos, faces and screenshots.</span>
            {total > PAGE && (
              <>
                {figure(offset + 1)} to {figure(offset + items.length)} of {figure(total)}
                <Button small isDisabled={offset === 0} onPress={() => setOffset(offset - PAGE)}>
                  Previous
                </Button>
                <Button small isDisabled={offset + PAGE >= total} onPress={() => setOffset(offset + PAGE)}>
                  Next
                </Button>
              </>
            )}
          </div>
        </>
      )}
    </Loaded>
  );
}

function Tile({ name, finding }: { name: string; finding: PrivateFinding }) {
  const decision = useDecision(finding);
  return (
    <li className="card stack tight">
      <div className="picture">
        <Picture name={name} finding={finding} />
      </div>
      <code className="clip" title={finding.value}>
        {finding.value}
      </code>
      <Segments
        label={`What to do with ${finding.value}`}
        choices={CHOICES}
        value={decision}
        onChange={(it) => decide(name, finding, it)}
      />
    </li>
  );
}

export function Picture({ name, finding: { id, value } }: { name: string; finding: PrivateFinding }) {
  const { data, isPending } = useRead("deid_image", { name, id });
  if (isPending) return null;
  return data ? <img src={data} alt={value} /> : <ImageOff role="img" aria-label="It cannot be shown" />;
}
