// Requests to `marrow studio`. Addresses are relative, so each carries the page's token.

/** An answer is JSON, a zero byte and perhaps a file. Returns the JSON, with the file as `bytes`. */
async function ask(method, path, body) {
  const response = await fetch(path, { method, body }).catch(() => {
    throw new Error("The studio has stopped. Start it again, and open the address that it prints.");
  });
  const bytes = await response.arrayBuffer();
  if (!response.ok) throw new Error(new TextDecoder().decode(bytes));
  const end = new Uint8Array(bytes).indexOf(0);
  return { ...JSON.parse(new TextDecoder().decode(bytes.slice(0, end))), bytes: bytes.slice(end + 1) };
}

export const flagWords = (flags) =>
  Object.entries(flags).filter(([, value]) => value !== "").map(([name, value]) => `--${name}=${value}`);

const order = (model, { flags, hints }, more) => JSON.stringify({ model, flags: flags && flagWords(flags), hints, ...more });

/** `model`, a number that is 0 without one; `hints`, text to start from; and `upload_limit`. */
export const getState = () => ask("GET", "state");

/** `files` maps paths to files. The model before stays unless `main` can be read. */
export async function open(files, main) {
  await ask("DELETE", "files");
  for (const [path, file] of files) await ask("PUT", `files?name=${encodeURIComponent(path)}`, file);
  return ask("POST", `open?name=${encodeURIComponent(main)}`);
}

/** A recipe has `flags`, or null for the model as it came, and `hints`, as text or null. */
export const view = (model, recipe) => ask("POST", "view", order(model, recipe));

export const download = (model, recipe, format) => ask("POST", "download", order(model, recipe, { format }));
