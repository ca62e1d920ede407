/** The plugin: registers BPL, and fits out each notebook for as long as it is on our kernel. */
import { LanguageSupport } from "@codemirror/language";
import { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette } from "@jupyterlab/apputils";
import { IEditorLanguageRegistry } from "@jupyterlab/codemirror";
import { PathExt } from "@jupyterlab/coreutils";
import { IEditorTracker } from "@jupyterlab/fileeditor";
import { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import { bplEditing, equip } from "./editors";
import { bplLanguage, MIME } from "./language";
import { Fittings, NOTEBOOK_CLASS } from "./notebook";

const KERNEL = "bpl-chambers";
const FOCUS_BAR = "chambers:focus-glyph-bar";

/** Its own plugin, so that the language is there before any document opens. */
const language: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-chambers:language",
  description: "Highlights BPL.",
  autoStart: true,
  requires: [IEditorLanguageRegistry],
  activate(app, languages: IEditorLanguageRegistry) {
    const load = () => Promise.resolve(new LanguageSupport(bplLanguage(new Map())));
    languages.addLanguage({ name: "bpl", displayName: "BPL", mime: MIME, extensions: ["bpl"], load });
    app.docRegistry.addFileType({ name: "bpl", displayName: "BPL", mimeTypes: [MIME], extensions: [".bpl"] });
  },
};

const files: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-chambers:files",
  description: "Glyph entry in .bpl files.",
  autoStart: true,
  requires: [IEditorTracker],
  activate(_app, editors: IEditorTracker) {
    const editing = bplEditing(new Map());
    editors.widgetAdded.connect((_, file) => {
      const update = () => {
        const isBpl = PathExt.extname(file.context.path) === ".bpl";
        file.toggleClass("chambers-file", isBpl);
        equip(file.content.editor, isBpl ? editing : null);
      };
      file.context.pathChanged.connect(update, file);
      update();
    });
  },
};

/** Until a kernel has started, the notebook's own choice counts. */
function isOurs({ sessionContext, model }: NotebookPanel): boolean {
  return (sessionContext.session?.kernel?.name ?? model?.defaultKernelName) === KERNEL;
}

/** Progress and hand-in cover a folder, so every open notebook in it is saved. */
async function saveFolder(panel: NotebookPanel, tracker: INotebookTracker): Promise<void> {
  const folder = PathExt.dirname(panel.context.path);
  const edited = tracker.filter(
    ({ context }) => context.model.dirty && PathExt.dirname(context.path) === folder,
  );
  for (const context of new Set([panel, ...edited].map(({ context }) => context))) await context.save();
}

const notebooks: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-chambers:notebooks",
  description: "Glyph entry, the glyph bar, and the Progress and Submit buttons.",
  autoStart: true,
  requires: [INotebookTracker],
  optional: [ICommandPalette],
  activate(app: JupyterFrontEnd, tracker: INotebookTracker, palette: ICommandPalette | null) {
    const fitted = new Map<NotebookPanel | null, Fittings>();

    // Two saves at once would each take the other for a change on disk.
    let saving = Promise.resolve();
    const save = (panel: NotebookPanel) =>
      (saving = saving.catch(() => {}).then(() => saveFolder(panel, tracker)));

    const update = (panel: NotebookPanel) => {
      if (panel.isDisposed || !isOurs(panel)) {
        fitted.get(panel)?.dispose();
        fitted.delete(panel);
      } else if (!fitted.has(panel)) {
        fitted.set(panel, new Fittings(panel, app.serviceManager.contents, () => save(panel)));
      }
    };
    tracker.widgetAdded.connect((_, panel) => {
      void panel.context.ready.then(() => update(panel));
      panel.sessionContext.kernelChanged.connect(() => update(panel), panel);
      panel.disposed.connect(update);
    });

    app.commands.addCommand(FOCUS_BAR, {
      label: "Go to the BPL Glyph Bar",
      isVisible: () => fitted.has(tracker.currentWidget),
      execute: () => fitted.get(tracker.currentWidget)?.focusBar(),
    });
    app.commands.addKeyBinding({ command: FOCUS_BAR, keys: ["Ctrl `"], selector: `.${NOTEBOOK_CLASS}` });
    palette?.addItem({ command: FOCUS_BAR, category: "Notebook Operations" });
  },
};

export default [language, files, notebooks];
