/** What labs need of the page, and ipywidgets gives the kernel no way to ask for. */
import { NotebookPanel } from "@jupyterlab/notebook";

const UNNAMED = ".chambers-lab .widget-slider .noUi-handle:not([aria-label])";
const GONE = ["restarting", "autorestarting", "terminating", "dead"];
const BUSY_AFTER_MS = 700;

/** A key pressed on a lab's control is for that control, and not a shortcut for its cell. */
function keepInside(event: KeyboardEvent): void {
  const runsTheCell = event.key === "Enter" && event.shiftKey;
  if (!(event.ctrlKey || event.metaKey || runsTheCell || event.key === "Escape")) event.stopPropagation();
}

/** Looks after a notebook's labs until it is disconnected. */
export class LabKeeper {
  private readonly observer: MutationObserver;
  private timer: number | undefined;

  constructor(private readonly panel: NotebookPanel) {
    this.observer = new MutationObserver((changes) => {
      if (changes.some(({ target }) => target instanceof Element && !target.closest(".cm-editor")))
        this.fit();
    });
    this.observer.observe(panel.content.node, { childList: true, subtree: true });
    this.fit();
    panel.sessionContext.statusChanged.connect(this.followKernel);
    panel.sessionContext.connectionStatusChanged.connect(this.followKernel);
    panel.sessionContext.kernelChanged.connect(this.putToSleep);
  }

  disconnect(): void {
    this.observer.disconnect();
    this.panel.sessionContext.statusChanged.disconnect(this.followKernel);
    this.panel.sessionContext.connectionStatusChanged.disconnect(this.followKernel);
    this.panel.sessionContext.kernelChanged.disconnect(this.putToSleep);
    this.setBusy(false);
    this.putToSleep();
  }

  private fit(): void {
    const { node } = this.panel.content;
    for (const lab of node.querySelectorAll<HTMLElement>(".chambers-live"))
      lab.addEventListener("keydown", keepInside);
    // In a narrow window, the picture scrolls.
    for (const panels of node.querySelectorAll<HTMLElement>(".chambers-panels")) panels.tabIndex = 0;
    for (const handle of node.querySelectorAll(UNNAMED)) {
      const label = handle.closest(".widget-slider")?.querySelector(".widget-label")?.textContent?.trim();
      if (label) handle.setAttribute("aria-label", label);
    }
  }

  private readonly followKernel = (): void => {
    const kernel = this.panel.sessionContext.session?.kernel;
    if (!kernel || GONE.includes(kernel.status)) this.putToSleep();
    this.setBusy(kernel?.status === "busy" || kernel?.connectionStatus === "connecting");
  };

  /** A kernel that has been busy for a while is not redrawing pictures, so they are dimmed. */
  private setBusy(busy: boolean): void {
    if (busy) {
      this.timer ??= window.setTimeout(() => this.panel.addClass("chambers-busy"), BUSY_AFTER_MS);
      return;
    }
    window.clearTimeout(this.timer);
    this.timer = undefined;
    this.panel.removeClass("chambers-busy");
  }

  /** ipywidgets notices a restart, but not a kernel that died or was shut down. */
  private readonly putToSleep = (): void => {
    if (this.panel.isDisposed) return;
    for (const cell of this.panel.content.widgets)
      for (const lab of cell.node.querySelectorAll(".chambers-live")) lab.classList.add("chambers-asleep");
  };
}
