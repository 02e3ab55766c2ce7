import { Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import * as Aria from "react-aria-components";
import type { Command } from "../shell/commands";
import { IconButton, Keys } from "./Button";

interface MenuProps {
  label: string;
  commands: readonly Command[];
  /** The button that opens it. The default is three dots. */
  children?: ReactNode;
}

export function Menu({ label, commands, children }: MenuProps) {
  return (
    <Aria.MenuTrigger>
      {children ?? <IconButton icon={Ellipsis} label={label} />}
      <Aria.Popover className="popover" offset={4}>
        <Aria.Menu className="options" aria-label={label}>
          {commands.map((command) => (
            <Aria.MenuItem
              key={`${command.title} ${command.detail}`}
              className="option"
              textValue={command.title}
              isDisabled={command.disabled}
              onAction={command.run}
            >
              <CommandLabel command={command} />
            </Aria.MenuItem>
          ))}
        </Aria.Menu>
      </Aria.Popover>
    </Aria.MenuTrigger>
  );
}

export function CommandLabel({ command: { title, detail, icon: Icon, shortcut } }: { command: Command }) {
  return (
    <>
      {Icon && <Icon />}
      <span className="clip">{title}</span>
      <span className="grow clip faint small">{detail}</span>
      {shortcut && <Keys shortcut={shortcut} />}
    </>
  );
}
