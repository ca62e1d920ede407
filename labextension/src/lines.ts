/** Which language each line of a cell is in. A `]command` decides for the lines below it. */

/** `arguments` is the rest of a command's own line. */
export type Mode = "bpl" | "latex" | "text" | "arguments";

/** The kind of each exercise, by its ID in lower case. */
export type Kinds = ReadonlyMap<string, string>;

/** What the lines so far say about the next one. */
export interface Context {
  started: boolean;
  /** The kind of the exercise, within an author's cell; empty until its `kind:` line. */
  exercise: string | null;
  body: Mode;
}

/** A line starts with `label` characters of `]command` or `field:`, and the rest is in `mode`. */
export interface Line {
  label: number;
  mode: Mode;
}

const COMMAND = /^\s*\]([A-Za-z][\w-]*)(?=\s*(\S*))/;
const FIELD = /^([A-Za-z_]+)\s*:(?=\s*(\S*))/;
const PROGRAMS = ["value", "function", "sampler", "example", "plot"];
const NOTATION = ["formula", "proof", "number", "table"];
const PROSE_FIELDS = new Set(
  "kind of title points ask hint why credit praise option rules solution rubric else follow rows columns"
    .concat(" lab data variant tolerance")
    .split(" "),
);
const BPL_FIELDS = new Set(["draw", "where", "must"]);

export const start = (): Context => ({ started: false, exercise: null, body: "bpl" });

/** An answer of unknown kind is taken for BPL, like any other cell. */
function modeOfAnswer(kind: string | undefined): Mode {
  if (!kind || PROGRAMS.includes(kind)) return "bpl";
  return NOTATION.includes(kind) ? "latex" : "text";
}

/** Reads one line, and moves `context` past it. */
export function readLine(text: string, context: Context, kinds: Kinds): Line {
  const first = !context.started;
  context.started ||= text.trim() !== "";

  if (context.exercise !== null) {
    const field = FIELD.exec(text);
    if (!field) return { label: 0, mode: text.startsWith("⍝") ? "bpl" : context.body };
    const name = field[1].toLowerCase();
    if (name === "kind") context.exercise = field[2].toLowerCase();
    // A student answers a reading with letters, but its author writes formulas.
    const code = context.exercise === "reading" ? "latex" : modeOfAnswer(context.exercise);
    const isBpl = BPL_FIELDS.has(name) || (name === "given" && text.includes("←"));
    context.body = PROSE_FIELDS.has(name) ? "text" : isBpl ? "bpl" : code;
    return { label: field[0].length, mode: context.body };
  }

  const command = COMMAND.exec(text);
  const name = command?.[1].toLowerCase();
  // Merged cells hold several answers.
  if (!command || !(first || name === "answer")) return { label: 0, mode: context.body };
  if (name === "answer") context.body = modeOfAnswer(kinds.get(command[2].toLowerCase()));
  else if (name === "math" || name === "proof") context.body = "latex";
  else if (name === "exercise") [context.exercise, context.body] = ["", "text"];
  else if (name === "problem") [context.exercise, context.body] = ["formula", "text"];
  return { label: command[0].length, mode: "arguments" };
}
