import { FileArchive, FolderOpen } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { reporting } from "../api/queries";
import { shell } from "../api/shell";
import { Button } from "./Button";
import { FormDialog, openDialog } from "./Dialog";
import { TextField } from "./Fields";

interface PathFieldProps extends Omit<ComponentProps<typeof TextField>, "action" | "onChange"> {
  onChange: (path: string) => void;
  kinds?: (keyof typeof KINDS)[];
}

const KINDS = {
  folder: { icon: FolderOpen, label: "Folder…" },
  file: { icon: FileArchive, label: "File…" },
  save: { icon: FileArchive, label: "Choose…" },
};

/** A path that can be typed, pasted, or chosen in the system's own dialog. */
export function PathField({ kinds = ["folder"], ...props }: PathFieldProps) {
  const browse = reporting(async (kind: keyof typeof KINDS) => {
    const path = await shell.pick(kind, props.label);
    if (path) props.onChange(path);
  });
  const buttons = kinds.map((kind) => (
    <Button key={kind} icon={KINDS[kind].icon} onPress={() => browse(kind)}>
      {KINDS[kind].label}
    </Button>
  ));
  return <TextField {...props} mono action={buttons} />;
}

interface PathQuestion extends Pick<PathFieldProps, "label" | "hint" | "kinds" | "placeholder"> {
  title: string;
  action: string;
  onAnswer: (path: string) => unknown;
}

export const askForPath = (question: PathQuestion) => openDialog(<PathDialog {...question} />);

function PathDialog({ title, action, onAnswer, ...field }: PathQuestion) {
  const [path, setPath] = useState("");
  return (
    <FormDialog title={title} action={action} canSubmit={path.trim() !== ""} onSubmit={() => onAnswer(path.trim())}>
      <PathField {...field} autoFocus value={path} onChange={setPath} />
    </FormDialog>
  );
}
