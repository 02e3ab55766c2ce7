import { CircleSlash } from "lucide-react";
import { Empty } from "../components/States";

export const NoSource = () => (
  <Empty icon={CircleSlash} title="This task has no source in your vault">
    It was written by hand, imported, or made on another machine. The leak gate still reads all of it before it leaves.
  </Empty>
);
