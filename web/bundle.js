// Makes the one file that the library embeds: node bundle.js FOLDER
// FOLDER holds node_modules, and receives page.html.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const folder = resolve(process.argv[2]);
const modules = join(folder, "node_modules");
const esbuild = createRequire(join(folder, "package.json"))("esbuild");
const source = (name) => fileURLToPath(new URL(name, import.meta.url));

function bundle(name) {
  const options = { bundle: true, minify: true, write: false, format: "esm", target: "es2022" };
  const result = esbuild.buildSync({ ...options, entryPoints: [source(name)], nodePaths: [modules] });
  return result.outputFiles[0].text;
}

const script = bundle("main.js");
const parts = {
  script,
  style: bundle("style.css"),
  hash: createHash("sha256").update(script).digest("base64"),
  licence: readFileSync(join(modules, "three/LICENSE"), "utf8"),
};
const page = readFileSync(source("page.html"), "utf8");
writeFileSync(join(folder, "page.html"), page.replace(/\{\{(\w+)\}\}/g, (_, key) => parts[key]));
