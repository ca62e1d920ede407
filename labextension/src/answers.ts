/** Puts into an answer what cannot be typed: a lab's settings, and a pasted picture. */
import { Cell, CodeCell } from "@jupyterlab/cells";
import { NotebookPanel } from "@jupyterlab/notebook";
import { Kinds } from "./lines";

const FIRST_LINE = /^\s*\]answer[ \t]+([\w-]+).*/i;
const PASTED = /^!\[[^\]]*\]\(attachment:/;

const sourceOf = (cell: Cell): string => cell.model.sharedModel.getSource();
const exerciseOf = (cell: Cell): string => FIRST_LINE.exec(sourceOf(cell))?.[1].toLowerCase() ?? "";

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(",")[1]);
    reader.onerror = () => reject(reader.error ?? new Error(`${file.name} cannot be read`));
    reader.readAsDataURL(file);
  });
}

/** Looks after a notebook's answer cells until it is disconnected. */
export class AnswerFiller {
  private readonly listening = new AbortController();
  private offers: MutationObserver | undefined;

  constructor(
    private readonly panel: NotebookPanel,
    private readonly kinds: () => Kinds,
    private readonly save: () => Promise<void>,
  ) {
    const options = { capture: true, signal: this.listening.signal };
    const { node } = panel.content;
    node.addEventListener("click", (event) => this.awaitOffer(event), options);
    node.addEventListener("paste", (event) => this.takePictures(event, event.clipboardData), options);
    node.addEventListener("drop", (event) => this.takePictures(event, event.dataTransfer), options);
  }

  disconnect(): void {
    this.listening.abort();
    this.offers?.disconnect();
  }

  /** Only a press counts. An offer that is merely drawn again, after a reload, must change no answer. */
  private awaitOffer({ target }: Event): void {
    const lab = (target as Element).closest(".chambers-use")?.closest(".chambers-lab");
    if (!lab) return;
    this.offers?.disconnect();
    const stale = lab.querySelector("[data-exercise]");
    this.offers = new MutationObserver(() => {
      const offer = lab.querySelector<HTMLElement>("[data-exercise]");
      if (!offer || offer === stale) return;
      this.offers?.disconnect();
      this.useSettings(offer);
    });
    this.offers.observe(lab, { childList: true, subtree: true });
  }

  private useSettings(offer: HTMLElement): void {
    const exercise = offer.dataset.exercise?.toLowerCase();
    const cell = this.panel.content.widgets.filter((each) => exerciseOf(each) === exercise).pop();
    if (!(cell instanceof CodeCell)) return;
    const [first, ...rest] = sourceOf(cell).trim().split("\n");
    const comments = rest.filter((line) => line.trimStart().startsWith("⍝"));
    cell.model.sharedModel.setSource(
      [first, offer.querySelector("code")?.textContent, ...comments].join("\n"),
    );
    offer.setAttribute("role", "status");
    offer.textContent = "These settings are now in the answer cell.";
    void CodeCell.execute(cell, this.panel.sessionContext).then(() => {
      const verdict = cell.outputArea.model.get(0)?.data["text/plain"];
      if (typeof verdict === "string") offer.append(` ${verdict.split("\n")[0]}`);
    });
  }

  /** A code cell cannot hold a picture, so it goes in a text cell below, which marking reads with it. */
  private takePictures(event: Event, data: DataTransfer | null): void {
    const cell = this.panel.content.widgets.find(({ node }) => node.contains(event.target as Node));
    const files = Array.from(data?.files ?? []).filter(({ type }) => type.startsWith("image/"));
    if (!(cell instanceof CodeCell) || !files.length || this.kinds().get(exerciseOf(cell)) !== "written")
      return;
    // A word processor copies text together with a picture of it.
    if (event.type === "paste" && data?.types.includes("text/rtf")) return;
    event.preventDefault();
    event.stopPropagation();
    void this.addBelow(cell, files);
  }

  private async addBelow(answer: Cell, files: File[]): Promise<void> {
    for (const file of files) {
      const name = `picture.${file.type.slice("image/".length)}`;
      const attachments = { [name]: { [file.type]: await base64Of(file) } };
      const cells = this.panel.content.widgets;
      let at = cells.indexOf(answer) + 1;
      while (at < cells.length && PASTED.test(sourceOf(cells[at]))) at++;
      const source = `![Part of the answer above](attachment:${name})`;
      this.panel.model?.sharedModel.insertCell(at, {
        cell_type: "markdown",
        source,
        attachments,
        metadata: {},
      });
    }
    await this.save();
  }
}
