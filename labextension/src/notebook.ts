/** Everything that a notebook gains while it is on our kernel. Disposing of it leaves the notebook as it was. */
import { Extension } from "@codemirror/state";
import { CodeCell, MarkdownCell } from "@jupyterlab/cells";
import { NotebookPanel } from "@jupyterlab/notebook";
import { Contents } from "@jupyterlab/services";
import { ToolbarButton } from "@jupyterlab/ui-components";
import { Panel, Widget } from "@lumino/widgets";
import { AnswerFiller } from "./answers";
import { GlyphBar } from "./bar";
import { bplEditing, equip, typeInto } from "./editors";
import { FetchButton } from "./fetch";
import { kindsBeside } from "./kinds";
import { LabKeeper } from "./labs";
import { Kinds } from "./lines";
import { Report } from "./report";

export const NOTEBOOK_CLASS = "chambers-notebook";

export class Fittings {
  private readonly header = new Panel();
  private readonly bar: GlyphBar;
  private readonly buttons: ToolbarButton[] = [];
  private readonly observers: { disconnect(): void }[];
  private kinds: Kinds = new Map();
  private editing: Extension | null = bplEditing(new Map());

  constructor(
    private readonly panel: NotebookPanel,
    private readonly contents: Contents.IManager,
    save: () => Promise<void>,
  ) {
    panel.addClass(NOTEBOOK_CLASS);
    this.bar = new GlyphBar({ insert: (glyph) => this.insert(glyph), focus: () => this.focusCell() });
    const reports = [
      new Report(panel, save, "Progress", "]progress"),
      new Report(panel, save, "Submit", "]submit"),
    ];
    const [progress, submit] = reports.map((report) => () => {
      reports.forEach((other) => other.hideIfDone());
      return report.run();
    });
    this.observers = [
      this.addHeader([this.bar, ...reports]),
      new LabKeeper(panel),
      new FetchButton(panel),
      new AnswerFiller(panel, () => this.kinds, save),
    ];

    // Each goes to the left of the last.
    this.addButton("Glyphs", "Show or hide the glyph bar", () => this.bar.setHidden(!this.bar.isHidden));
    this.addButton("Submit", "Save, then pack your work to hand in", submit);
    this.addButton("Progress", "Save, then show your points", progress);

    panel.content.modelContentChanged.connect(this.equipCells);
    panel.content.activeCellChanged.connect(this.equipCells);
    panel.content.activeCellChanged.connect(this.offerGlyphs);
    panel.context.pathChanged.connect(this.readKinds);
    this.offerGlyphs();
    this.equipCells();
    this.readKinds();
  }

  focusBar(): void {
    this.bar.show();
    this.bar.focus();
  }

  dispose(): void {
    const { panel } = this;
    this.editing = null;
    this.observers.forEach((observer) => observer.disconnect());
    if (panel.isDisposed) return;
    panel.content.modelContentChanged.disconnect(this.equipCells);
    panel.content.activeCellChanged.disconnect(this.equipCells);
    panel.content.activeCellChanged.disconnect(this.offerGlyphs);
    panel.context.pathChanged.disconnect(this.readKinds);
    this.equipCells();
    [this.header, ...this.buttons].forEach((widget) => widget.dispose());
    panel.removeClass(NOTEBOOK_CLASS);
  }

  /** The header takes its own room above the cells. Its height follows its content, which wraps. */
  private addHeader(parts: Widget[]): ResizeObserver {
    const content = new Panel();
    parts.forEach((part) => content.addWidget(part));
    this.header.addClass("chambers-header");
    this.header.addWidget(content);
    this.panel.contentHeader.addWidget(this.header);
    const observer = new ResizeObserver(() => {
      // A notebook in a hidden tab has no size.
      if (!this.panel.isVisible) return;
      this.header.node.style.minHeight = `${content.node.offsetHeight}px`;
      this.panel.contentHeader.fit();
    });
    observer.observe(content.node);
    return observer;
  }

  private addButton(label: string, tooltip: string, act: () => unknown): void {
    const button = new ToolbarButton({ label, tooltip, onClick: () => void act() });
    button.addClass("chambers-button");
    const name = `chambers-${label.toLowerCase()}`;
    if (!this.panel.toolbar.insertAfter("cellType", name, button)) this.panel.toolbar.addItem(name, button);
    this.buttons.push(button);
  }

  /** A cell has no editor until it has been scrolled to. */
  private readonly equipCells = (): void => {
    for (const cell of this.panel.content.widgets) {
      if (!(cell instanceof CodeCell)) continue;
      if (cell.editor) equip(cell.editor, this.editing);
      else if (!this.awaited.has(cell)) {
        this.awaited.add(cell);
        void cell.ready.then(() => this.editing && equip(cell.editor, this.editing));
      }
    }
  };
  private readonly awaited = new WeakSet<CodeCell>();

  /** Not at each key, so that the bar holds still while a cell is typed. */
  private readonly offerGlyphs = (): void => {
    this.bar.offer(this.panel.content.widgets.map((cell) => cell.model?.sharedModel.getSource()).join(""));
  };

  private readonly readKinds = (): void => {
    void kindsBeside(this.panel.context.path, this.contents).then((kinds) => {
      if (!this.editing) return;
      this.kinds = kinds;
      this.editing = bplEditing(kinds);
      this.equipCells();
    });
  };

  private insert(glyph: string): boolean {
    const cell = this.panel.content.activeCell;
    const editor = cell?.editor;
    if (!editor || editor.getOption("readOnly") || (cell instanceof MarkdownCell && cell.rendered))
      return false;
    const source = cell.model.sharedModel.getSource();
    const { start, end } = editor.getSelection();
    // A cell that was never typed in has its cursor at the start, where a glyph would spoil a command.
    if (!editor.hasFocus() && editor.getOffsetAt(start) + editor.getOffsetAt(end) === 0) {
      editor.setCursorPosition(editor.getPositionAt(source.length) ?? end);
    }
    typeInto(editor, glyph);
    this.focusCell();
    return true;
  }

  private focusCell(): void {
    const notebook = this.panel.content;
    const cell = notebook.activeCell;
    if (cell instanceof MarkdownCell && cell.rendered) return notebook.activate();
    notebook.mode = "edit";
    cell?.editor?.focus();
  }
}
