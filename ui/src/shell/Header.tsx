import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../components/Button";
import { useCommands } from "./commands";
import { type NextStep, useOfferedStep } from "./nextStep";

interface HeaderProps {
  title: string;
  /** Follows the title. */
  note?: ReactNode;
  tabs?: ReactNode;
  /** The next step, unless the screen offers one with `useNextStep`. */
  step?: NextStep;
  /** Quieter buttons, before the next step. */
  children?: ReactNode;
}

export function Header({ title, note, tabs, step: fallback, children }: HeaderProps) {
  const step = useOfferedStep((state) => state.step) ?? fallback;
  const icon = step?.icon ?? ArrowRight;
  const disabled = step?.disabled || step?.pending;
  useCommands("Next step", step ? [{ ...step, icon, disabled, shortcut: "mod+enter" }] : []);
  return (
    <header className="bar header">
      <div className="lead row">
        <h1 className="clip" title={title}>
          {title}
        </h1>
        {note}
      </div>
      {tabs}
      <div className="tail row">
        {children}
        {step && (
          <Button
            variant="primary"
            shortcut="mod+enter"
            isDisabled={step.disabled}
            isPending={step.pending}
            onPress={step.run}
          >
            {step.title}
          </Button>
        )}
      </div>
    </header>
  );
}
