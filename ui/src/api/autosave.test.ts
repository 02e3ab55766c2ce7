import { expect, test } from "vitest";
import { type Document, edit, saveAll } from "./autosave";

/** A file whose writes the test can act in the middle of. */
function file(key: string, text: string) {
  const disk = { text, duringWrite: () => {} };
  const document: Document<string> = {
    key,
    async write(value, base) {
      disk.duringWrite();
      disk.duringWrite = () => {};
      if (disk.text !== base) return { theirs: disk.text };
      disk.text = value;
    },
    merge: (_, mine, theirs) => (theirs === "clash" ? undefined : `${mine}+${theirs}`),
  };
  return { disk, document };
}

test("typing during a save is saved next, and is not taken for an outside edit", async () => {
  const { disk, document } = file("typing", "");
  edit(document, "", "a");
  disk.duringWrite = () => edit(document, "", "ab");
  await saveAll();
  await saveAll();
  expect(disk.text).toBe("ab");
});

test("an outside edit is merged before anything is written", async () => {
  const { disk, document } = file("merging", "theirs");
  edit(document, "base", "mine");
  await saveAll();
  expect(disk.text).toBe("mine+theirs");
});

test("an edit that cannot be merged is never overwritten", async () => {
  const { disk, document } = file("clashing", "clash");
  edit(document, "base", "mine");
  await saveAll();
  edit(document, "clash", "mine, and more");
  await saveAll();
  expect(disk.text).toBe("clash");
});
