// Several skeletons for the model, side by side.
import { $, count, element, press } from "../viewer/dom.js";
import { vector } from "../viewer/figure.js";
import { boneOutline } from "../viewer/overlay.js";

const CARD_PIXELS = 520;
const CANDIDATES = [
  ["Likeliest", {}],
  ...[1, 2, 3].map((seed) => [`Draw ${seed}`, { seed }]),
  ["Spanning tree", { decoder: "tree" }],
  ["Geometric", { engine: "geometric", detail: "" }],
];

/** The model as it is on the stage, with another skeleton. The middle square of the stage shows. */
function paint(canvas, backdrop, { stage, figure }, joints) {
  const pen = canvas.getContext("2d");
  const { clientWidth, clientHeight } = stage.canvas;
  const scale = CARD_PIXELS / Math.min(clientWidth, clientHeight);
  pen.setTransform(scale, 0, 0, scale, (CARD_PIXELS - scale * clientWidth) / 2, (CARD_PIXELS - scale * clientHeight) / 2);
  pen.globalAlpha = 0.55;
  pen.drawImage(backdrop, 0, 0, clientWidth, clientHeight);
  pen.globalAlpha = 1;
  const pixels = joints.map((joint) => stage.project(figure.toStage(vector(joint.position))));
  const colours = getComputedStyle(document.body);
  joints.forEach(({ parent, side = "centre" }, j) => {
    pen.fillStyle = colours.getPropertyValue(`--${side}`);
    if (parent >= 0) pen.fill(new Path2D(boneOutline(pixels[parent], pixels[j], 8)));
  });
  pen.fillStyle = "white";
  for (const { x, y } of pixels) pen.fill(new Path2D(`M${x - 5},${y}a5,5 0 1 0 0,-0.01z`));
}

export async function compare(studio, viewer, settings) {
  const dialog = $("candidates");
  const cards = CANDIDATES.map(([title, flags]) => {
    const canvas = element("canvas", { width: CARD_PIXELS, height: CARD_PIXELS });
    const caption = element("span", { className: "dim" }, "Waiting…");
    const button = element("button", { disabled: true }, canvas, element("strong", {}, title), caption);
    return { canvas, caption, button, flags: { ...settings, ...flags } };
  });
  $("cards").replaceChildren(...cards.map((card) => card.button));
  viewer.player.rest();
  viewer.stage.draw();
  const backdrop = await createImageBitmap(viewer.stage.canvas);
  dialog.showModal();
  for (const { canvas, caption, button, flags } of cards) {
    if (!dialog.open || !button.isConnected) return;
    try {
      const { report } = await studio.fetch({ flags, hints: null });
      paint(canvas, backdrop, viewer, report.joints);
      caption.textContent = `${count(report.joints.length, "joint")} · quality ${report.quality?.score ?? "unknown"}`;
      press(button, JSON.stringify(flags) === JSON.stringify(studio.flags));
      button.disabled = false;
      button.onclick = () => {
        dialog.close();
        studio.pickCandidate(flags);
      };
    } catch (error) {
      caption.textContent = error.message;
    }
  }
}
