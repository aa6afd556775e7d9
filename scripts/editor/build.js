// Writes the bundle, with the licence of each package in it. It is committed, so that installing needs no Node.

import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const inFolder = (path) => new URL(path, import.meta.url);
const read = (path) => readFileSync(inFolder(path), "utf8");

const { outputFiles, metafile } = await build({
  absWorkingDir: fileURLToPath(inFolder(".")),
  entryPoints: ["libraries.js"],
  bundle: true,
  format: "esm",
  minify: true,
  metafile: true,
  write: false,
});

const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const packagesByLicence = new Map();
for (const folder of [...new Set(folders)].sort()) {
  const { name, version } = JSON.parse(read(`${folder}/package.json`));
  const licence = read(`${folder}/LICENSE`).trim();
  packagesByLicence.set(licence, [...(packagesByLicence.get(licence) ?? []), `${name} ${version}`]);
}
const notices = [...packagesByLicence].map(([licence, names]) => `${names.join("\n")}\n\n${licence}`);
const heading = `/*! Made by scripts/editor/build.js. Do not edit.\n\n${notices.join("\n\n---\n\n")}\n*/\n`;
writeFileSync(inFolder("../../mcp_server/console/static/editor_libraries.js"), heading + outputFiles[0].text);
