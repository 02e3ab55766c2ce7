import { Check, ChevronDown, type LucideIcon, Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, type Ref, useLayoutEffect, useRef, useState } from "react";
import * as Aria from "react-aria-components";
import { linesOf } from "../lib/words";

interface Labelled {
  label: string;
  /** Leaves the label to screen readers alone. */
  hideLabel?: boolean;
  hint?: ReactNode;
}

function Captioned({ label, hideLabel, hint, children }: Labelled & { children: ReactNode }) {
  return (
    <>
      <Aria.Label className={hideLabel ? "unseen" : "label"}>{label}</Aria.Label>
      {children}
      {hint && (
        <Aria.Text slot="description" className="faint small">
          {hint}
        </Aria.Text>
      )}
    </>
  );
}

interface TextFieldProps extends Labelled, Omit<Aria.TextFieldProps, "className" | "children"> {
  placeholder?: string;
  mono?: boolean;
  /** Makes it a text area of at least this many lines, which grows with its text. */
  rows?: number;
  /** Sits beside the input. */
  action?: ReactNode;
}

export function TextField({ label, hideLabel, hint, placeholder, mono, rows, action, ...props }: TextFieldProps) {
  const input = { className: mono ? "input mono" : "input", placeholder, spellCheck: false };
  return (
    <Aria.TextField {...props} className="field">
      <Captioned label={label} hideLabel={hideLabel} hint={hint}>
        <div className="row">
          {rows ? <GrowingArea {...input} rows={rows} /> : <Aria.Input {...input} />}
          {action}
        </div>
      </Captioned>
    </Aria.TextField>
  );
}

function GrowingArea(props: Aria.TextAreaProps) {
  const area = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!area.current) return;
    area.current.style.height = "auto";
    area.current.style.height = `${area.current.scrollHeight + 2}px`;
  });
  return <Aria.TextArea {...props} ref={area} />;
}

type LinesFieldProps = Omit<TextFieldProps, "value" | "onChange"> & {
  value: string[];
  onChange: (lines: string[]) => void;
};

/** A list, typed one entry to a line. Blank lines stay on screen while they are being typed around. */
export function LinesField({ value, onChange, ...props }: LinesFieldProps) {
  const [typed, setTyped] = useState("");
  const same = linesOf(typed).join("\n") === value.join("\n");
  const change = (text: string) => {
    setTyped(text);
    onChange(linesOf(text));
  };
  return <TextField mono rows={1} {...props} value={same ? typed : value.join("\n")} onChange={change} />;
}

export function NumberField({
  label,
  hideLabel,
  hint,
  placeholder,
  ...props
}: Labelled & Aria.NumberFieldProps & { placeholder?: string }) {
  return (
    <Aria.NumberField {...props} className="field">
      <Captioned label={label} hideLabel={hideLabel} hint={hint}>
        <Aria.Input className="input" placeholder={placeholder} />
      </Captioned>
    </Aria.NumberField>
  );
}

interface SearchFieldProps extends Pick<Aria.SearchFieldProps, "value" | "onChange" | "autoFocus" | "onSubmit"> {
  label: string;
  ref?: Ref<HTMLInputElement>;
  /** The down arrow was pressed, or Enter with no `onSubmit`: move on to the results. */
  onLeave?: () => void;
}

export function SearchField({ label, ref, onLeave, ...props }: SearchFieldProps) {
  const leave = (event: KeyboardEvent) => {
    if (event.key !== "ArrowDown" || event.nativeEvent.isComposing || !onLeave) return;
    event.preventDefault();
    onLeave();
  };
  return (
    <Aria.SearchField onSubmit={onLeave} {...props} aria-label={label} className="search">
      <Search />
      <Aria.Input ref={ref} placeholder={label} spellCheck={false} onKeyDown={leave} />
    </Aria.SearchField>
  );
}

export function Switch({ children, ...props }: Aria.SwitchProps & { children: ReactNode }) {
  return (
    <Aria.Switch {...props} className="toggle">
      <span className="track" />
      {children}
    </Aria.Switch>
  );
}

export function Checkbox({ children, ...props }: Aria.CheckboxProps & { children: ReactNode }) {
  return (
    <Aria.Checkbox {...props} className="toggle">
      <span className="box">
        <Check />
      </span>
      {children}
    </Aria.Checkbox>
  );
}

export interface Choice<T extends string> {
  id: T;
  label: string;
  hint?: string;
  icon?: LucideIcon;
  count?: number;
}

interface ChoiceProps<T extends string> {
  label: string;
  choices: readonly Choice<T>[];
  value: T | null;
  onChange: (value: T) => void;
}

interface SelectProps<T extends string> extends ChoiceProps<T>, Labelled {
  placeholder?: string;
  /** Stands in for the usual button. */
  trigger?: ReactNode;
}

export function Select<T extends string>({
  choices,
  value,
  onChange,
  placeholder,
  trigger,
  ...caption
}: SelectProps<T>) {
  const chosen = choices.find((choice) => choice.id === value);
  return (
    <Aria.Select className="field" value={value} onChange={(id) => onChange(id as T)}>
      <Captioned {...caption}>
        {trigger ?? (
          <Aria.Button className="button select">
            <Aria.SelectValue className={chosen ? "clip" : "clip faint"}>
              {chosen?.label ?? placeholder ?? "Choose"}
            </Aria.SelectValue>
            <ChevronDown />
          </Aria.Button>
        )}
      </Captioned>
      <Aria.Popover className="popover" offset={4} placement="bottom start">
        <Aria.ListBox className="options">
          {choices.map(({ id, label, hint, icon: Icon }) => (
            <Aria.ListBoxItem key={id} id={id} textValue={label} className="option">
              {Icon && <Icon />}
              <div className="grow">
                {label}
                {hint && <div className="faint small">{hint}</div>}
              </div>
              {id === value && <Check />}
            </Aria.ListBoxItem>
          ))}
        </Aria.ListBox>
      </Aria.Popover>
    </Aria.Select>
  );
}

/** A few choices side by side, one of which is always chosen. */
export function Segments<T extends string>({ label, choices, value, onChange }: ChoiceProps<T>) {
  return (
    <Aria.ToggleButtonGroup
      aria-label={label}
      className="segments"
      disallowEmptySelection
      selectedKeys={value === null ? [] : [value]}
      onSelectionChange={([id]) => onChange(id as T)}
    >
      {choices.map(({ id, label, icon: Icon, count }) => (
        <Aria.ToggleButton key={id} id={id}>
          {Icon && <Icon />}
          {label}
          {count !== undefined && <span className="faint small number">{count.toLocaleString("en")}</span>}
        </Aria.ToggleButton>
      ))}
    </Aria.ToggleButtonGroup>
  );
}
