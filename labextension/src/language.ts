/** Highlighting. Colours come from the Jupyter theme. */
import { StreamLanguage, StringStream } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import { GLYPHS } from "./glyphs";
import { Context, Kinds, Line, Mode, readLine, start } from "./lines";

export const MIME = "text/x-bpl";

const STYLES = {
  command: tags.meta,
  comment: tags.lineComment,
  string: tags.string,
  literal: tags.number,
  function: tags.definition(tags.name),
  "monadic-operator": tags.operator,
  "dyadic-operator": tags.operator,
  argument: tags.labelName,
  system: tags.standard(tags.variableName),
  syntax: tags.keyword,
  macro: tags.tagName,
};
type Style = keyof typeof STYLES | null;
type Rule = [RegExp, Style];

const GLYPH_STYLES = new Map(GLYPHS.filter((g) => g.kind in STYLES).map((g) => [g.glyph, g.kind as Style]));
const REAL = String.raw`¯?(?:∞|(?:\d+(?:\.\d+)?|\.\d+)(?:[eEₑ]¯?\d+)?)`;
const COMMENT: Rule = [/^⍝.*/, "comment"];

const RULES: Record<Mode, Rule[]> = {
  bpl: [
    COMMENT,
    [/^(?:"[^"]*"?|'.'|\$[ad])/u, "string"],
    [new RegExp(`^${REAL}(?:[jJⱼrᵣ]${REAL})?(?:ₓ[₁₂₄₈]?|[ₕₛₚ])?`), "literal"],
    [/^\$[tfn]/, "literal"],
    [/^•\w*/, "system"],
    [/^`[A-Za-z-]*/, null],
    [/^[⁰¹²³⁴-⁹⁻ᵀᵘ₀-₉₋ₓᵣⱼₑ]+/, "monadic-operator"],
    // Digits are part of a name only after an underscore, and π is a function.
    [/^(?:_\d*|(?![πᵇᵀᵘₓᵣⱼₑₕₛₚ])[\p{L}∆⍙])+/u, null],
  ],
  latex: [
    [/^\\(?:[A-Za-z]+|.)/, "macro"],
    [/^(?:claim|given|rules|symbols):/, "command"],
    [/^by\s.*/, "comment"],
    [/^\d+(?:\.\d+)?/, "literal"],
    [/^[_^&=]/, "syntax"],
    [/^\p{L}+/u, null],
  ],
  text: [[/^.+/, null]],
  arguments: [COMMENT, [/^[^⍝]+/, null]],
};

function token(stream: StringStream, mode: Mode): Style {
  const rule = RULES[mode].find(([pattern]) => stream.match(pattern));
  if (rule) return rule[1];
  const character = stream.next() ?? "";
  return (mode === "bpl" && GLYPH_STYLES.get(character)) || null;
}

/** The language of a folder whose exercises have these kinds. */
export function bplLanguage(kinds: Kinds): StreamLanguage<Context & Line> {
  return StreamLanguage.define<Context & Line>({
    name: "bpl",
    startState: () => ({ ...start(), label: 0, mode: "bpl" }),
    token(stream, state) {
      if (stream.sol()) Object.assign(state, readLine(stream.string, state, kinds));
      if (stream.pos < state.label) {
        stream.pos = state.label;
        return "bpl-command";
      }
      const style = token(stream, state.mode);
      return style && `bpl-${style}`;
    },
    // Prefixed, because CodeMirror has its own meanings for some of these names.
    tokenTable: Object.fromEntries(Object.entries(STYLES).map(([style, tag]) => [`bpl-${style}`, tag])),
    languageData: { commentTokens: { line: "⍝" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } },
  });
}
