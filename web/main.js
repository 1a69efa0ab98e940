// The page shows the model that follows it in the file. With none, it is the studio.
import { $, notify } from "./viewer/dom.js";
import { startStudio } from "./studio/studio.js";
import { Viewer } from "./viewer/viewer.js";

const decode = (element) => fetch(`data:application/octet-stream;base64,${element.textContent}`);

async function start() {
  const viewer = new Viewer();
  if (!$("embedded-model")) return startStudio(viewer);
  const report = await (await decode($("embedded-report"))).json();
  await viewer.show(report, await (await decode($("embedded-model"))).arrayBuffer());
}

start().catch((error) => notify(`This page cannot show the model: ${error.message}`, { kind: "error" }));
