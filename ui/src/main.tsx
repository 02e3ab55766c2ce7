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
import { applyTheme } from "./shell/theme";

applyTheme();
readAhead("last_rows", {});
readAhead("sources", {});
window.addEventListener("blur", saveAll);
on("progress", recordProgress);
on("changed", refreshAfter);
on("closing", closeWindow);

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
