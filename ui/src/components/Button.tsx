import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import * as Aria from "react-aria-components";
import { keyNames } from "../lib/shortcuts";

interface ButtonProps extends Omit<Aria.ButtonProps, "children" | "className"> {
  variant?: "primary" | "ghost" | "danger";
  small?: boolean;
  icon?: LucideIcon;
  /** Shown on the button. `useCommands` is what binds it. */
  shortcut?: string;
  children?: ReactNode;
}

export function Button({ variant, small, icon: Icon, shortcut, isPending, onPress, children, ...props }: ButtonProps) {
  const classes = ["button", variant, small && "small", isPending && "pending"].filter(Boolean).join(" ");
  // React Aria's own pending state leaves an announcement behind that points at a button which may be gone.
  return (
    <Aria.Button {...props} className={classes} aria-disabled={isPending} onPress={isPending ? undefined : onPress}>
      {isPending ? <Spinner /> : Icon && <Icon />}
      {children}
      {shortcut && <Keys shortcut={shortcut} />}
    </Aria.Button>
  );
}

type IconButtonProps = Omit<ButtonProps, "children" | "variant"> & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, shortcut, small, ...props }: IconButtonProps) {
  return (
    <Aria.TooltipTrigger delay={400}>
      <Aria.Button {...props} aria-label={label} className={`button ghost square ${small ? "small" : ""}`}>
        <Icon />
      </Aria.Button>
      <Aria.Tooltip className="tooltip" offset={6}>
        {label}
        {shortcut && <Keys shortcut={shortcut} />}
      </Aria.Tooltip>
    </Aria.TooltipTrigger>
  );
}

export function Link({ onPress, children }: { onPress: () => void; children: ReactNode }) {
  return (
    <button type="button" className="link" onClick={onPress}>
      {children}
    </button>
  );
}

export function Keys({ shortcut }: { shortcut: string }) {
  return (
    <span className="keys" aria-hidden>
      {keyNames(shortcut).map((name) => (
        <kbd key={name}>{name}</kbd>
      ))}
    </span>
  );
}

export function Spinner() {
  return <LoaderCircle className="spinner" />;
}
