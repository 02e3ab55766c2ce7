import { FolderInput, PackageOpen, Plus, Sparkles } from "lucide-react";
import { lazy, Suspense } from "react";
import { Collisions } from "../author/Collision";
import { DialogOutlet } from "../components/Dialog";
import { Boundary, Loaded, Loading } from "../components/States";
import { Toasts } from "../components/Toasts";
import { Library } from "../library/Library";
import { openNewTask } from "../library/NewTaskDialog";
import { openTaskImport } from "../library/TaskImportDialog";
import { addExamples } from "../library/taskActions";
import { openImport } from "../source/ImportDialog";
import { useStudioCommands } from "../welcome/studios";
import { Welcome } from "../welcome/Welcome";
import { useCommands } from "./commands";
import { DropTarget } from "./DropTarget";
import { type Route, taskOf, useRoute } from "./route";
import { Sidebar } from "./Sidebar";
import { Stages } from "./Stages";
import { useSession } from "./session";
import { useShortcuts, useWindowCommands } from "./windowCommands";

const Source = lazy(() => import("../source/Source"));
const Deid = lazy(() => import("../deid/Deid"));
const Author = lazy(() => import("../author/Author"));
const Validate = lazy(() => import("../validate/Validate"));
const Trial = lazy(() => import("../trial/Trial"));
const Export = lazy(() => import("../export/Export"));
const Suite = lazy(() => import("../suite/Suite"));
const Settings = lazy(() => import("../settings/Settings"));

export function App() {
  const session = useSession();
  useShortcuts();
  return (
    <>
      <Loaded query={session}>
        {(it) => (it.studio === null ? <Welcome session={it} /> : <Studio key={it.studio} path={it.studio} />)}
      </Loaded>
      <Boundary>
        <DialogOutlet />
      </Boundary>
      <Toasts />
    </>
  );
}

function Studio({ path }: { path: string }) {
  const route = useRoute();
  useWindowCommands();
  useCommands("Studio", [
    { title: "New task…", icon: Plus, shortcut: "mod+n", run: () => openNewTask() },
    { title: "Import a repository…", icon: FolderInput, shortcut: "mod+shift+o", run: () => openImport() },
    { title: "Import tasks from another format…", icon: PackageOpen, run: openTaskImport },
    { title: "Add the example tasks", icon: Sparkles, run: addExamples },
    ...useStudioCommands(),
  ]);
  const subject = taskOf(route) ?? ("source" in route ? route.source : "");
  return (
    <div className="window">
      <Sidebar studio={path} />
      <main className="pane">
        <Stages route={route}>
          {(source) => (
            <Boundary key={`${route.screen} ${subject}`}>
              <Suspense fallback={<Loading />}>
                <Screen route={route} source={source} />
              </Suspense>
            </Boundary>
          )}
        </Stages>
      </main>
      <Collisions />
      <DropTarget title="Drop to import" hint="A repository, a folder, a zip or a tarball." onDrop={openImport} />
    </div>
  );
}

/** A stage gets its header from `Stages`. The other screens draw their own. */
function Screen({ route, source }: { route: Route; source: string | undefined }) {
  switch (route.screen) {
    case "library":
      return <Library />;
    case "source":
      return <Source name={source} />;
    case "deid":
      return <Deid source={source} />;
    case "author":
      return <Author task={route.task} place={route} />;
    case "validate":
      return <Validate task={route.task} />;
    case "trial":
      return <Trial key={route.dir} {...route} />;
    case "export":
      return <Export task={route.task} />;
    case "suite":
      return <Suite />;
    case "settings":
      return <Settings />;
  }
}
