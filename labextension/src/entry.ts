/**
 * Backtick names become glyphs when they end: at Tab, Enter, or a character that no name has.
 * Converting sooner would leave the rest of a half-typed name behind, and `iota` starts `iota-underbar`.
 */
import { ChangeSpec, EditorState, Extension, Prec, Text, Transaction } from "@codemirror/state";
import { Decoration, DecorationSet, EditorView } from "@codemirror/view";
import { glyphFor, named, startsAName } from "./glyphs";
import { Kinds, readLine, start } from "./lines";

const QUOTED = /"[^"]*"?|'.'?|⍝.*/gu;
const PREVIEWED = 4;

interface Typed {
  from: number;
  to: number;
  name: string;
}

/** Whether the character at `position` is BPL, outside strings and comments. */
function isCode(doc: Text, position: number, kinds: Kinds): boolean {
  const line = doc.lineAt(position);
  const context = start();
  for (const above of doc.iterLines(1, line.number)) readLine(above, context, kinds);
  const { mode } = readLine(line.text, context, kinds);
  const column = position - line.from;
  const covers = (match: RegExpExecArray) => match.index <= column && column < match.index + match[0].length;
  return (mode === "bpl" || mode === "arguments") && ![...line.text.matchAll(QUOTED)].some(covers);
}

/** The backtick name that ends at the cursor. */
function atCursor({ doc, selection, readOnly }: EditorState, kinds: Kinds): Typed | undefined {
  const { head: to, empty } = selection.main;
  const match = /`([A-Za-z-]*)$/.exec(doc.sliceString(doc.lineAt(to).from, to));
  if (!match || !empty || readOnly) return undefined;
  const from = to - match[0].length;
  return isCode(doc, from, kinds) ? { from, to, name: match[1] } : undefined;
}

/** Replacements for the names that this typing has ended. Fast typing arrives several characters at a time. */
function ended(typing: Transaction, kinds: Kinds): ChangeSpec[] {
  const doc = typing.newDoc;
  const changes = new Map<number, ChangeSpec>();
  typing.changes.iterChangedRanges((_from, _to, first, last) => {
    const offset = doc.lineAt(first).from;
    for (const match of doc.sliceString(offset, last).matchAll(/`([A-Za-z]+(?:-[A-Za-z]+)*)(-?)/g)) {
      const [typed, name, hyphen] = match;
      const from = offset + match.index;
      // A hyphen is a minus sign, unless it may yet turn out to be part of the name.
      const open = hyphen !== "" && startsAName(name + hyphen);
      const ender = from + (open ? typed.length : 1 + name.length);
      const insert = glyphFor(name);
      if (insert && first <= ender && ender < last && isCode(doc, from, kinds)) {
        changes.set(from, { from, to: from + 1 + name.length, insert });
      }
    }
  });
  return [...changes.values()];
}

function convertAtCursor(view: EditorView, kinds: Kinds): boolean {
  const typed = atCursor(view.state, kinds);
  const insert = typed && glyphFor(typed.name);
  if (!typed || !insert) return false;
  view.dispatch({ changes: { from: typed.from, to: typed.to, insert }, userEvent: "input.complete" });
  return true;
}

/** Shows, after the name being typed, what it would become. */
function preview(state: EditorState, kinds: Kinds): DecorationSet {
  const typed = atCursor(state, kinds);
  if (!typed) return Decoration.none;
  const found = [...named(typed.name)].map(([name, { glyph }]) => `${glyph} ${name}`);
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
          if (event.key === "Enter" && !isCompleting(view)) convertAtCursor(view, kinds);
          if (event.key !== "Tab" || event.shiftKey || isCompleting(view)) return false;
          if (!convertAtCursor(view, kinds)) return false;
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
