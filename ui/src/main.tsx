import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./components/controls.css";
import "./components/display.css";
import "./shell/shell.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { saveAll } from "./api/autosave";
import { refreshAfter } from "./api/changes";
import { recordProgress } from "./api/jobs";
import { queries, readAhead } from "./api/queries";
import { on } from "./api/shell";
import { App } from "./shell/App";
import { closeWindow } from "./shell/closing";
import { readSessionAhead } from "./shell/session";
import { applyTheme } from "./shell/theme";

// Text that is laid out before its font has come sends the browser searching the system's fonts, which is slow.
const fonts = ["Inter Variable", "JetBrains Mono Variable"].map((name) => document.fonts.load(`1em "${name}"`));
const firstReads = Promise.allSettled([readSessionAhead(), readAhead("last_rows", {}), ...fonts]);
applyTheme();
window.addEventListener("blur", saveAll);
on("progress", recordProgress);
on("changed", refreshAfter);
on("closing", closeWindow);

// They take less time than drawing a loading state would.
void firstReads.then(() =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>,
  ),
);
