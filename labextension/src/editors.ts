/** Gives an editor BPL's highlighting and glyph entry, or takes them away. */
import { Compartment, Extension, Prec } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { CodeMirrorEditor } from "@jupyterlab/codemirror";
import { glyphEntry } from "./entry";
import { bplLanguage } from "./language";
import { Kinds } from "./lines";

const slot = new Compartment();

/** Exercises and written answers hold whole paragraphs. */
const wrapProse = EditorView.contentAttributes.of(({ state }) =>
  /^\s*\](exercise|answer)\b/i.test(state.sliceDoc(0, 100)) ? { class: "cm-lineWrapping" } : null,
);

/** It outranks the registered language, which cannot know one folder's exercises. */
export function bplEditing(kinds: Kinds): Extension {
  return [Prec.high(bplLanguage(kinds)), glyphEntry(kinds), wrapProse];
}

/** As if from the keyboard, so that a backtick name before the cursor ends and becomes its glyph. */
export function typeInto(editor: unknown, text: string): void {
  if (!(editor instanceof CodeMirrorEditor)) return;
  editor.editor.dispatch(editor.state.replaceSelection(text), {
    userEvent: "input.type",
    scrollIntoView: true,
  });
}

export function equip(editor: unknown, editing: Extension | null): void {
  if (!(editor instanceof CodeMirrorEditor) || editor.isDisposed) return;
  const current = slot.get(editor.state);
  if (current === undefined) {
    if (editing) editor.injectExtension(slot.of(editing));
  } else if (current !== editing) {
    editor.editor.dispatch({ effects: slot.reconfigure(editing ?? []) });
  }
}
