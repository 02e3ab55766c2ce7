import { Pencil, Plus, Undo2 } from "lucide-react";
import { useState } from "react";
import type { PriceRow } from "../api/generated";
import { change, reporting, useRead } from "../api/queries";
import { Button, IconButton } from "../components/Button";
import { FormDialog, openDialog } from "../components/Dialog";
import { NumberField, TextField } from "../components/Fields";
import { Fold, Section } from "../components/Layout";
import { counted, dollars } from "../lib/words";

export function Prices() {
  const rows = useRead("prices", {}).data ?? [];
  const reset = reporting((model: string) => change("save_price", { model, price: null }));
  const add = (
    <Button small icon={Plus} aria-label="Add a price" onPress={() => openDialog(<PriceDialog />)}>
      Add
    </Button>
  );
  return (
    <Section title="Prices" note="for a million tokens; a model with no price shows its cost as unknown" actions={add}>
      <div className="card rows">
        <Fold summary={<span className="grow">{counted(rows.length, "model")}</span>}>
          {rows.map((row) => (
            <div key={row.model} className="row">
              <code className="grow clip">{row.model}</code>
              {row.own && (
                <IconButton
                  small
                  icon={Undo2}
                  label={`Forget your price for ${row.model}`}
                  onPress={() => reset(row.model)}
                />
              )}
              <span className="soft small number">
                {dollars(row.price.input)} in, {dollars(row.price.output)} out
              </span>
              <IconButton
                small
                icon={Pencil}
                label={`Edit the price of ${row.model}`}
                onPress={() => openDialog(<PriceDialog row={row} />)}
              />
            </div>
          ))}
        </Fold>
      </div>
    </Section>
  );
}

function PriceDialog({ row }: { row?: PriceRow }) {
  const [model, setModel] = useState(row?.model ?? "");
  const [price, setPrice] = useState(
    row?.price ?? { input: Number.NaN, output: Number.NaN, cached: null, cache_write: null },
  );
  const field = (key: "input" | "output" | "cached", label: string) => (
    <NumberField
      label={label}
      minValue={0}
      value={price[key] ?? Number.NaN}
      onChange={(usd) => setPrice({ ...price, [key]: usd })}
    />
  );
  return (
    <FormDialog
      title="Price, in dollars for a million tokens"
      action="Save"
      canSubmit={model !== "" && price.input >= 0 && price.output >= 0}
      onSubmit={() => change("save_price", { model, price })}
    >
      <TextField mono autoFocus label="Model" value={model} onChange={setModel} />
      <div className="columns">
        {field("input", "Input")}
        {field("output", "Output")}
        {field("cached", "Cached input")}
      </div>
    </FormDialog>
  );
}
