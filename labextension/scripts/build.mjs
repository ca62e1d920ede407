// Builds the extension in build/. With --write the result replaces dist/; otherwise dist/ is checked.
//
// There is no lock file, so the bundler's own dependencies drift and two builds of one source may differ in
// their bytes. So dist/ is not compared with a new build: it records the digests of what went in and what
// came out, and the check fails if either has changed since.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { writeFonts } from "./fonts.mjs";

const SOURCES = ["package.json", "tsconfig.json", "scripts/build.mjs", "scripts/fonts.mjs", "src", "style"];
const RECORD = "dist/digests.json";

const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const writeJson = (file, value) => fs.writeFileSync(file, JSON.stringify(value, null, 2) + "\n");
const run = (...script) => execFileSync(process.execPath, script, { stdio: "inherit" });

function filesIn(entry) {
  if (!fs.statSync(entry).isDirectory()) return [entry];
  const names = fs.readdirSync(entry).filter((name) => !name.startsWith("."));
  return names.sort().flatMap((name) => filesIn(`${entry}/${name}`));
}

function digests() {
  const files = [...SOURCES, "dist"].flatMap(filesIn).filter((file) => file !== RECORD);
  const digest = (file) => createHash("sha256").update(fs.readFileSync(file)).digest("hex");
  return Object.fromEntries(files.map((file) => [file, digest(file)]));
}

/** The pins say what we compile against. At run time Jupyter supplies these packages, in any 4.x release. */
function writeManifests() {
  const { name, version, description, license, devDependencies } = readJson("package.json");
  const core = readJson("node_modules/@jupyterlab/core-meta/core.package.json");
  const supplied = Object.entries(devDependencies).filter(([name]) => name in core.resolutions);
  const dependencies = Object.fromEntries(supplied.map(([name, pin]) => [name, `^${parseInt(pin)}.0.0`]));
  const singletonPackages = core.jupyterlab.singletonPackages.filter((name) => name in dependencies);
  writeJson("build/core.json", { dependencies, jupyterlab: { singletonPackages } });
  writeJson("build/package.json", {
    ...{ name, version, description, license, dependencies },
    main: "lib/index.js",
    style: "style/index.css",
    jupyterlab: { extension: true, outputDir: "dist" },
  });
}

process.chdir(path.join(import.meta.dirname, ".."));
fs.rmSync("build", { recursive: true, force: true });
run("node_modules/typescript/bin/tsc");
fs.cpSync("style", "build/style", { recursive: true });
const licences = await writeFonts("build/style", fs.readFileSync("src/table.ts", "utf8"));
writeManifests();
run(
  "node_modules/@jupyter/builder/lib/build-labextension.js",
  "--core-package-file=build/core.json",
  "build",
);
fs.writeFileSync("build/dist/font-licences.txt", licences);
// The bundler names each font by its hash, and `chambers site` must find them.
const bundled = filesIn("build/dist/static");
const fonts = ["mono", "sans", "math"].map((name) => {
  const font = fs.readFileSync(`build/style/${name}.woff2`);
  const file = bundled.find((each) => fs.readFileSync(each).equals(font));
  return [name, path.relative("build/dist", file)];
});
writeJson("build/dist/fonts.json", Object.fromEntries(fonts));

if (process.argv.includes("--write")) {
  fs.rmSync("dist", { recursive: true, force: true });
  fs.cpSync("build/dist", "dist", { recursive: true });
  writeJson(RECORD, digests());
} else {
  const [then, now] = [readJson(RECORD), digests()];
  const changed = Object.keys({ ...then, ...now }).filter((file) => then[file] !== now[file]);
  if (changed.length) {
    console.error(`Changed since dist/ was built: ${changed.join(", ")}. Run labextension/check.sh --write.`);
    process.exit(1);
  }
  console.log("dist/ matches its source.");
}
