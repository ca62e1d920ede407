/** Gives an editor BPL's highlighting and glyph entry, or takes them away. */
import { Compartment, Extension, Prec } from "@codemirror/state";
import { CodeMirrorEditor } from "@jupyterlab/codemirror";
import { glyphEntry } from "./entry";
import { bplLanguage } from "./language";
import { Kinds } from "./lines";

const slot = new Compartment();

/** It outranks the registered language, which cannot know one folder's exercises. */
export function bplEditing(kinds: Kinds): Extension {
  return [Prec.high(bplLanguage(kinds)), glyphEntry(kinds)];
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
