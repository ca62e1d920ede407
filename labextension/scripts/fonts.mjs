// Cuts the fonts that style/index.css names out of their packages.
import fs from "node:fs";
import subsetFont from "subset-font";

const DEJAVU = "node_modules/dejavu-fonts-ttf";
const NOTO = "node_modules/@fontsource/noto-sans-math";

// What BPL source and output hold besides glyphs: Latin, Greek, raised and lowered letters, punctuation,
// arrows, mathematics, the APL block, and the boxes around nested arrays.
const BLOCKS = [
  [0x20, 0x17f],
  [0x370, 0x3ff],
  [0x1d2c, 0x1d6a],
  [0x2010, 0x209c],
  [0x2190, 0x237a],
  [0x2500, 0x25ff],
  [0x2713, 0x2717],
  [0x2c7c, 0x2c7c],
];

/** Writes the fonts into `folder`, with every character of `glyphs`. Gives their licences. */
export async function writeFonts(folder, glyphs) {
  const blocks = BLOCKS.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, offset) => String.fromCodePoint(first + offset)),
  );
  const cuts = {
    mono: [`${DEJAVU}/ttf/DejaVuSansMono.ttf`, blocks.join("") + glyphs],
    // These two fill the gaps in the first.
    sans: [`${DEJAVU}/ttf/DejaVuSans.ttf`, glyphs],
    math: [`${NOTO}/files/noto-sans-math-latin-400-normal.woff2`, glyphs],
  };
  for (const [name, [file, text]] of Object.entries(cuts)) {
    const font = await subsetFont(fs.readFileSync(file), text, { targetFormat: "woff2" });
    fs.writeFileSync(`${folder}/${name}.woff2`, font);
  }
  return [DEJAVU, NOTO].map((source) => fs.readFileSync(`${source}/LICENSE`, "utf8")).join("\n\n");
}
