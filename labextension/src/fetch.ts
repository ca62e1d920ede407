/** Answers the contents page's button, which JupyterLab would otherwise ask leave to run. */
import { CodeCell } from "@jupyterlab/cells";
import { NotebookActions, NotebookPanel } from "@jupyterlab/notebook";

const BUTTON = 'button[data-commandlinker-command="notebook:run-all-cells"]';

/** Any notebook can hold such a button, so only a cell that is just `]fetch` is run without asking. */
export class FetchButton {
  private readonly listening = new AbortController();

  constructor(private readonly panel: NotebookPanel) {
    const options = { capture: true, signal: this.listening.signal };
    panel.content.node.addEventListener("click", (event) => this.fetch(event), options);
  }

  disconnect(): void {
    this.listening.abort();
  }

  private fetch(event: Event): void {
    const { content, sessionContext } = this.panel;
    const button = (event.target as Element).closest(BUTTON);
    if (!button) return;
    const cell = content.widgets[content.widgets.findIndex(({ node }) => node.contains(button)) + 1];
    if (!(cell instanceof CodeCell) || cell.model.sharedModel.getSource().trim() !== "]fetch") return;
    event.preventDefault();
    event.stopPropagation();
    void sessionContext.ready.then(() => {
      content.deselectAll();
      content.activeCellIndex = content.widgets.indexOf(cell);
      return NotebookActions.run(content, sessionContext);
    });
  }
}
