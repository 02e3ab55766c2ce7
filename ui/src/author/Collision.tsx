import { TriangleAlert } from "lucide-react";
import { useMemo, useState } from "react";
import { resolve, useCollision } from "../api/autosave";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Editor } from "../components/editor/Editor";
import { Segments } from "../components/Fields";
import { Scroll } from "../components/Layout";
import { mergedText, mergeRegions, type Side } from "../lib/merge";

interface CollisionProps {
  path: string;
  base: string;
  mine: string;
  theirs: string;
  onMerge: (text: string) => void;
  onClose: () => void;
}

const SIDES = [
  { id: "both", label: "Both" },
  { id: "mine", label: "Mine" },
  { id: "theirs", label: "Theirs" },
] as const;

/** Opens the merge wherever the author is. One that is put off stays in sight until it is made. */
export function Collisions() {
  const draft = useCollision();
  const [putOff, setPutOff] = useState<unknown>();
  if (!draft?.collision) return null;
  const { document, base, value, collision } = draft;
  if (putOff === collision) {
    return (
      <div className="toast row put-off" role="alert">
        <TriangleAlert data-tone="warn" />
        {document.key} is not saved
        <Button small onPress={() => setPutOff(undefined)}>
          Merge
        </Button>
      </div>
    );
  }
  return (
    <Collision
      path={document.key}
      base={base}
      mine={value}
      theirs={collision.theirs}
      onMerge={(text) => resolve(draft, text)}
      onClose={() => setPutOff(collision)}
    />
  );
}

/** Typing and an outside edit changed the same lines. Both are kept unless the author chooses otherwise. */
function Collision({ path, base, mine, theirs, onMerge, onClose }: CollisionProps) {
  const regions = useMemo(() => mergeRegions(base, mine, theirs), [base, mine, theirs]);
  const [sides, setSides] = useState<Record<number, Side>>({});
  const [edited, setEdited] = useState<string>();
  const merged = edited ?? mergedText(regions, sides);
  const choose = (index: number, side: Side) => {
    setSides({ ...sides, [index]: side });
    setEdited(undefined);
  };
  const clashes = [...regions.entries()].flatMap(([index, region]) => ("mine" in region ? [{ index, ...region }] : []));
  return (
    <Dialog wide title={`${path} was changed outside while you typed`} onClose={onClose}>
      <div className="panes">
        <Scroll label="Where the two differ">
          <div className="pad stack roomy">
            {clashes.map(({ index, ...clash }, position) => (
              <section key={index} className="stack tight">
                <div className="row">
                  <h3 className="grow">
                    Collision {position + 1} of {clashes.length}
                  </h3>
                  <Segments
                    label="Keep"
                    choices={SIDES}
                    value={sides[index] ?? "both"}
                    onChange={(side) => choose(index, side)}
                  />
                </div>
                <span className="label">Mine, typed here</span>
                <pre className="output">{clash.mine || "(removed)"}</pre>
                <span className="label">Theirs, on disk</span>
                <pre className="output">{clash.theirs || "(removed)"}</pre>
              </section>
            ))}
          </div>
        </Scroll>
        <div className="pane">
          <div className="bar">
            <h3>The result</h3>
            <span className="faint small">You can edit it.</span>
          </div>
          <Editor label="The merged text" path={path} value={merged} onChange={setEdited} />
        </div>
      </div>
      <footer>
        <span className="grow faint">Nothing is overwritten until you save.</span>
        <Button variant="ghost" onPress={onClose}>
          Later
        </Button>
        <Button variant="primary" onPress={() => onMerge(merged)}>
          Save the merge
        </Button>
      </footer>
    </Dialog>
  );
}
