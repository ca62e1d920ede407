/** The glyph bar: the notebook's own glyphs or all of them, and a line that explains the one being pointed at. */
import { Widget } from "@lumino/widgets";
import { Glyph, GLYPHS } from "./glyphs";

const HELP = "Click a glyph, or type ` and its name, then Tab. Ctrl+` comes here.";
const ALWAYS = "←⍺⍵⋄¯×÷⍳⍴≢";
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

const isOnKeyboard = (glyph: string): boolean => /^[ -~]$/.test(glyph);

function keys({ glyph, name }: Glyph): string {
  return isOnKeyboard(glyph) ? "It is on your keyboard." : `Type \`${name} then Tab.`;
}

export class GlyphBar extends Widget {
  private readonly buttons: HTMLButtonElement[] = [];
  private readonly caption = document.createElement("div");
  private readonly more = document.createElement("button");
  private readonly offered = new Set<string>();
  private current: HTMLButtonElement;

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
    this.current = this.buttons[0];
    this.more.type = "button";
    this.more.className = "chambers-more";
    this.more.addEventListener("mousedown", (event) => event.preventDefault());
    this.more.addEventListener("click", () => {
      this.toggleClass("chambers-all");
      this.arrange();
    });
    row.addEventListener("keydown", (event) => this.onKey(event));
    row.addEventListener("mouseleave", () => this.say(HELP));
    row.addEventListener("focusout", () => this.say(HELP));
    this.caption.className = "chambers-caption";
    this.say(HELP);
    this.node.append(row, this.more, this.caption);
    this.offer(ALWAYS);
  }

  /** Adds to the first row the glyphs in `text` that no key has. */
  offer(text: string): void {
    for (const { glyph } of GLYPHS) if (!isOnKeyboard(glyph) && text.includes(glyph)) this.offered.add(glyph);
    this.arrange();
  }

  private arrange(): void {
    const all = this.hasClass("chambers-all");
    this.more.textContent = all ? "Fewer" : "All glyphs";
    this.more.setAttribute("aria-expanded", String(all));
    for (const button of this.buttons) button.hidden = !all && !this.offered.has(button.textContent ?? "");
    this.rest(this.current.hidden ? this.buttons[0] : this.current);
  }

  /** The bar is one stop for Tab; arrows move within it. */
  private rest(button: HTMLButtonElement): void {
    this.current.tabIndex = -1;
    this.current = button;
    button.tabIndex = 0;
  }

  focus(): void {
    this.current.focus();
  }

  private say(text: string): void {
    this.caption.textContent = text;
  }

  private button(glyph: Glyph, group: number): HTMLButtonElement {
    const button = document.createElement("button");
    this.buttons.push(button);
    const words = `${describe(glyph)} ${keys(glyph)}`;
    button.type = "button";
    button.textContent = glyph.glyph;
    button.dataset.group = String(group);
    button.setAttribute("aria-label", words);
    button.tabIndex = -1;
    button.addEventListener("focus", () => {
      this.rest(button);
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
    const shown = this.buttons.filter((button) => !button.hidden);
    const [count, at] = [shown.length, shown.indexOf(this.current)];
    const across = shown.filter((button) => button.offsetTop === shown[0].offsetTop).length;
    const moves: Partial<Record<string, number>> = {
      ArrowLeft: (at + count - 1) % count,
      ArrowRight: (at + 1) % count,
      ArrowUp: at - across,
      ArrowDown: at + across,
      Home: 0,
      End: count - 1,
    };
    const next = moves[event.key];
    if (next !== undefined) shown[next]?.focus();
    else if (event.key === "Escape") this.target.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
}
