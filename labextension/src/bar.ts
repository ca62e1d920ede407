/** The glyph bar: a button for each glyph, and a line that explains the one being pointed at. */
import { Widget } from "@lumino/widgets";
import { Glyph, GLYPHS } from "./glyphs";

const HELP = "Click a glyph, or type ` and its name, then Tab. Ctrl+` comes here.";
const GROUPS = [/syntax|argument|literal|comment|system/, /function/, /operator/, /letter/];

export interface Target {
  /** False if there is nowhere to type. */
  insert(glyph: string): boolean;
  focus(): void;
}

function describe({ name, kind, meanings }: Glyph): string {
  const meaning = meanings.join(", or ") || (kind === "letter" ? "a letter, for names" : name);
  return `${name}: ${meaning.replaceAll("-", " ")}.`;
}

function keys({ glyph, name }: Glyph): string {
  return /^[ -~]$/.test(glyph) ? "It is on your keyboard." : `Type \`${name} then Tab.`;
}

export class GlyphBar extends Widget {
  private readonly buttons: HTMLButtonElement[] = [];
  private readonly caption = document.createElement("div");
  private current = 0;

  constructor(private readonly target: Target) {
    super();
    this.addClass("chambers-bar");
    const row = document.createElement("div");
    row.className = "chambers-glyphs";
    row.setAttribute("role", "toolbar");
    row.setAttribute("aria-label", "BPL glyphs");
    GROUPS.forEach((kinds, group) => {
      for (const glyph of GLYPHS.filter(({ kind }) => kinds.test(kind)))
        row.append(this.button(glyph, group));
    });
    row.addEventListener("keydown", (event) => this.onKey(event));
    row.addEventListener("mouseleave", () => this.say(HELP));
    row.addEventListener("focusout", () => this.say(HELP));
    this.caption.className = "chambers-caption";
    this.say(HELP);
    this.node.append(row, this.caption);
  }

  focus(): void {
    this.buttons[this.current].focus();
  }

  private say(text: string): void {
    this.caption.textContent = text;
  }

  private button(glyph: Glyph, group: number): HTMLButtonElement {
    const button = document.createElement("button");
    const index = this.buttons.push(button) - 1;
    const words = `${describe(glyph)} ${keys(glyph)}`;
    button.type = "button";
    button.textContent = glyph.glyph;
    button.dataset.group = String(group);
    button.setAttribute("aria-label", words);
    // The bar is one stop for Tab; arrows move within it.
    button.tabIndex = index === this.current ? 0 : -1;
    button.addEventListener("focus", () => {
      this.buttons[this.current].tabIndex = -1;
      this.current = index;
      button.tabIndex = 0;
      this.say(`${glyph.glyph}  ${words}`);
    });
    button.addEventListener("mouseenter", () => this.say(`${glyph.glyph}  ${words}`));
    // The cell keeps the cursor.
    button.addEventListener("mousedown", (event) => event.preventDefault());
    button.addEventListener("click", () => {
      if (!this.target.insert(glyph.glyph))
        this.say("First click in a code cell, where the glyph should go.");
    });
    return button;
  }

  private onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const count = this.buttons.length;
    const across = this.buttons.filter((button) => button.offsetTop === this.buttons[0].offsetTop).length;
    const moves: Partial<Record<string, number>> = {
      ArrowLeft: (this.current + count - 1) % count,
      ArrowRight: (this.current + 1) % count,
      ArrowUp: this.current - across,
      ArrowDown: this.current + across,
      Home: 0,
      End: count - 1,
    };
    const next = moves[event.key];
    if (next !== undefined) this.buttons[next]?.focus();
    else if (event.key === "Escape") this.target.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
}
