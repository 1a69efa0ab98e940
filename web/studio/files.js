// The files that a user drops or chooses, as a map from relative paths.

const MODEL_SUFFIXES = [".glb", ".vrm", ".gltf", ".fbx", ".dae", ".obj", ".ply", ".stl"];
const MOST_FILES = 1000;

async function gather(entry, files) {
  if (entry.name.startsWith(".")) return;
  if (files.size >= MOST_FILES) throw new Error(`That is over ${MOST_FILES} files. Drop one model and its textures.`);
  if (entry.isFile) return files.set(entry.fullPath.slice(1), await new Promise((...then) => entry.file(...then)));
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((...then) => reader.readEntries(...then))).length; ) {
    for (const child of batch) await gather(child, files);
  }
}

export const chosenFiles = (list) => new Map([...list].map((file) => [file.name, file]));

/** Call it within the drop event, after which the browser empties `transfer`. */
export async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry?.isDirectory)) return chosenFiles(transfer.files);
  const files = new Map();
  for (const entry of entries) await gather(entry, files);
  return files;
}

/** The paths of the models among them, from the format that keeps the most. */
export const modelsAmong = (files) =>
  MODEL_SUFFIXES.flatMap((suffix) => [...files.keys()].filter((path) => path.toLowerCase().endsWith(suffix)).sort());
