/** BPL's glyphs, and the names that type them. */
import { TABLE } from "./table";

export interface Glyph {
  glyph: string;
  name: string;
  kind: string;
  meanings: string[];
}

export const GLYPHS: readonly Glyph[] = TABLE;

const namesOf = (glyph: Glyph): string[] => [glyph.name, ...glyph.meanings];

/** The glyphs that `prefix` could be the start of, by the name that matched; as the kernel's `glyphs.named`. */
export function named(prefix: string): Map<string, Glyph> {
  const whole = GLYPHS.find((g) => g.name === prefix) ?? GLYPHS.find((g) => g.meanings.includes(prefix));
  if (whole) return new Map([[prefix, whole]]);
  const found = new Map<string, Glyph>();
  for (const glyph of GLYPHS) {
    const name = namesOf(glyph).find((name) => name.startsWith(prefix));
    if (name) found.set(name, glyph);
  }
  return found;
}

/** The one glyph that `prefix` types, if there is just one. */
export function glyphFor(prefix: string): string | undefined {
  const found = [...named(prefix).values()];
  return found.length === 1 ? found[0].glyph : undefined;
}

export function isAName(word: string): boolean {
  return GLYPHS.some((glyph) => namesOf(glyph).includes(word));
}

export function startsAName(prefix: string): boolean {
  return GLYPHS.some((glyph) => namesOf(glyph).some((name) => name.startsWith(prefix)));
}
