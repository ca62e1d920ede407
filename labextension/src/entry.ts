/**
 * Backtick names become glyphs when they end: at Tab, Enter, or a character that no name has.
 * Converting sooner would leave the rest of a half-typed name behind, and `iota` starts `iota-underbar`.
 */
import { ChangeSpec, EditorState, Extension, Prec, Text, Transaction } from "@codemirror/state";
import { Decoration, DecorationSet, EditorView } from "@codemirror/view";
import { glyphFor, isAName, named, startsAName } from "./glyphs";
import { Kinds, readLine, start } from "./lines";

const QUOTED = /"[^"]*"?|'.'?|⍝.*/gu;
const PREVIEWED = 4;
/** In a formula, these names mean the Greek letters that BPL's glyphs are drawn from. */
const GREEK: Partial<Record<string, string>> = { "⍺": "α", "⍵": "ω", "⍴": "ρ", "⍳": "ι", "∊": "ε" };

/** How a glyph is written at some place. */
type Spelling = (glyph: string) => string;

interface Typed {
  from: number;
  to: number;
  name: string;
  spell: Spelling;
}

/** Undefined unless `position` is in a formula, or in BPL outside strings and comments. */
function spellingAt(doc: Text, position: number, kinds: Kinds): Spelling | undefined {
  const line = doc.lineAt(position);
  const context = start();
  for (const above of doc.iterLines(1, line.number)) readLine(above, context, kinds);
  const { mode } = readLine(line.text, context, kinds);
  if (mode === "latex") return (glyph) => GREEK[glyph] ?? glyph;
  const column = position - line.from;
  const covers = (match: RegExpExecArray) => match.index <= column && column < match.index + match[0].length;
  return mode === "text" || [...line.text.matchAll(QUOTED)].some(covers) ? undefined : (glyph) => glyph;
}

/** The backtick name that ends at the cursor. */
function atCursor({ doc, selection, readOnly }: EditorState, kinds: Kinds): Typed | undefined {
  const { head: to, empty } = selection.main;
  const match = /`([A-Za-z-]*)$/.exec(doc.sliceString(doc.lineAt(to).from, to));
  if (!match || !empty || readOnly) return undefined;
  const from = to - match[0].length;
  const spell = spellingAt(doc, from, kinds);
  return spell && { from, to, name: match[1], spell };
}

/** The start of `word` that may name a glyph. The rest is a minus sign and what it subtracts, as in `omega-u. */
function nameIn(word: string): string | undefined {
  const head = word.slice(0, Math.max(0, word.lastIndexOf("-")));
  const subtractsALetter = word.length === head.length + 2 && isAName(head) && !isAName(word);
  if (startsAName(word) && !subtractsALetter) return word;
  return head ? nameIn(head) : undefined;
}

/** Replacements for the names that this typing has ended. Fast typing arrives several characters at a time. */
function ended(typing: Transaction, kinds: Kinds): ChangeSpec[] {
  const doc = typing.newDoc;
  const changes = new Map<number, ChangeSpec>();
  typing.changes.iterChangedRanges((_from, _to, first, last) => {
    const offset = doc.lineAt(first).from;
    for (const match of doc.sliceString(offset, last).matchAll(/`([A-Za-z][A-Za-z-]*)/g)) {
      const [from, word] = [offset + match.index, match[1]];
      const end = from + 1 + word.length;
      // A hyphen is a minus sign, once it cannot turn out to be part of the name.
      const isOpen = end === last && (startsAName(word) || !word.includes("-"));
      const name = nameIn(word.replace(/-+$/, ""));
      const glyph = name && glyphFor(name);
      const spell = glyph && first <= end && !isOpen && spellingAt(doc, from, kinds);
      if (spell) changes.set(from, { from, to: from + 1 + name.length, insert: spell(glyph) });
    }
  });
  return [...changes.values()];
}

/** Tab asks for the name to be completed; Enter only ends it. */
function convertAtCursor(view: EditorView, kinds: Kinds, completing: boolean): boolean {
  const typed = atCursor(view.state, kinds);
  const name = typed && (completing ? typed.name : nameIn(typed.name));
  const glyph = name && glyphFor(name);
  if (!typed || !glyph) return false;
  const changes = { from: typed.from, to: typed.from + 1 + name.length, insert: typed.spell(glyph) };
  view.dispatch({ changes, userEvent: "input.complete" });
  return true;
}

/** Shows, after the name being typed, what it would become. */
function preview(state: EditorState, kinds: Kinds): DecorationSet {
  const typed = atCursor(state, kinds);
  if (!typed) return Decoration.none;
  const found = [...named(typed.name)].map(([name, { glyph }]) => `${typed.spell(glyph)} ${name}`);
  let words = found.slice(0, PREVIEWED).join("  ") + (found.length > PREVIEWED ? " …" : "");
  if (!typed.name) words = "type a glyph's name";
  else if (found.length === 1) words += " (Tab)";
  const attributes = { "data-preview": words || "no such glyph" };
  return Decoration.set(Decoration.mark({ class: "chambers-name", attributes }).range(typed.from, typed.to));
}

export function glyphEntry(kinds: Kinds): Extension {
  return [
    EditorState.transactionFilter.of((transaction) => {
      const changes = transaction.isUserEvent("input.type") ? ended(transaction, kinds) : [];
      return changes.length ? [transaction, { changes, sequential: true }] : transaction;
    }),
    Prec.highest(
      EditorView.domEventHandlers({
        keydown(event, view) {
          // Enter goes on to break the line or run the cell. A Tab that converts nothing goes to the kernel.
          if (event.key === "Enter" && !isCompleting(view)) convertAtCursor(view, kinds, false);
          if (event.key !== "Tab" || event.shiftKey || isCompleting(view)) return false;
          if (!convertAtCursor(view, kinds, true)) return false;
          event.stopPropagation();
          return true;
        },
      }),
    ),
    EditorView.decorations.compute(["doc", "selection"], (state) => preview(state, kinds)),
  ];
}

function isCompleting(view: EditorView): boolean {
  return view.dom.closest(".jp-mod-completer-active") !== null;
}
