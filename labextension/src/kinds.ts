/** An `]answer` cell does not say what kind of answer it holds; the checks beside the notebook do. */
import { PathExt } from "@jupyterlab/coreutils";
import { Contents } from "@jupyterlab/services";
import { Kinds } from "./lines";

interface Checks {
  exercises: { variants: { id: string; check: { kind: string } }[] }[];
}

/** Empty outside a student's copy. The kernel reports a damaged file, when an answer is run. */
export async function kindsBeside(notebook: string, contents: Contents.IManager): Promise<Kinds> {
  try {
    const path = contents.resolvePath(PathExt.dirname(notebook), "checks.json");
    const file = await contents.get(path, { type: "file", format: "text", content: true });
    const { exercises } = JSON.parse(file.content as string) as Checks;
    return new Map(exercises.map(({ variants: [{ id, check }] }) => [id.toLowerCase(), check.kind]));
  } catch {
    return new Map();
  }
}
