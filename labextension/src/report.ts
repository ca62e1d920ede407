/** Saves, runs a `]command`, and shows what it says above the notebook, which gains no cell. */
import { NotebookPanel } from "@jupyterlab/notebook";
import { OutputArea, OutputAreaModel } from "@jupyterlab/outputarea";
import { Panel, Widget } from "@lumino/widgets";

export class Report extends Panel {
  private readonly heading = document.createElement("strong");
  private readonly status = document.createElement("span");
  private readonly closer = document.createElement("button");
  private readonly area: OutputArea;
  private running = false;

  constructor(
    private readonly notebook: NotebookPanel,
    private readonly save: () => Promise<void>,
    title: string,
    private readonly code: string,
  ) {
    super();
    this.addClass("chambers-report");
    this.node.setAttribute("role", "region");
    this.node.setAttribute("aria-label", title);
    this.heading.textContent = title;
    this.node.addEventListener("keydown", (event) => event.key === "Escape" && this.dismiss());
    this.status.setAttribute("role", "status");
    this.closer.textContent = "Close";
    this.closer.addEventListener("click", () => this.dismiss());
    const head = new Widget();
    head.addClass("chambers-report-head");
    head.node.append(this.heading, this.status, this.closer);
    const model = new OutputAreaModel({ trusted: true });
    this.area = new OutputArea({ model, rendermime: notebook.content.rendermime });
    this.area.node.tabIndex = 0;
    this.area.node.setAttribute("aria-live", "polite");
    this.addWidget(head);
    this.addWidget(this.area);
    this.hide();
  }

  hideIfDone(): void {
    if (!this.running) this.hide();
  }

  async run(): Promise<void> {
    this.show();
    if (this.running) return;
    this.running = true;
    this.area.model.clear();
    // Some releases focus the notebook just after a click on its toolbar.
    requestAnimationFrame(() => setTimeout(() => this.closer.focus()));
    let trouble = "Nothing was done, because your work could not be saved";
    try {
      this.status.textContent = "Saving…";
      await this.save();
      trouble = "Your work is saved, but the kernel did not answer";
      this.status.textContent = "Saved. Waiting for the kernel…";
      // The kernel turns away whatever is waiting behind a cell that fails.
      while ((await this.execute()).startsWith("abort"));
      this.status.textContent = "Saved.";
    } catch (error) {
      this.status.textContent = `${trouble}: ${error instanceof Error ? error.message : String(error)}`;
    } finally {
      this.running = false;
    }
  }

  private async execute(): Promise<string> {
    const kernel = this.notebook.sessionContext.session?.kernel;
    if (!kernel) throw new Error("none is running. Choose Kernel ▸ Restart Kernel.");
    const request = { code: this.code, store_history: false, allow_stdin: true, stop_on_error: false };
    // Given a cell ID, the kernel reads the saved notebook rather than only the cells that it has run.
    const future = kernel.requestExecute(request, false, { cellId: "chambers-toolbar" });
    this.area.future = future;
    return (await future.done).content.status;
  }

  private dismiss(): void {
    // A question left unanswered would hold the kernel for ever.
    if (this.running && this.node.querySelector(".jp-Stdin")) {
      void this.notebook.sessionContext.session?.kernel?.interrupt();
    }
    this.hide();
    this.notebook.content.activate();
  }
}
