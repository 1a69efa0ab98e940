// The skeleton, drawn flat over the picture, where its joints can be picked and dragged.
import { shape } from "./dom.js";

/** The outline of a bone between two pixels, as an SVG path. It narrows towards the child. */
export function boneOutline(head, tail, widest = 4.5) {
  const [dx, dy] = [tail.x - head.x, tail.y - head.y];
  const share = Math.min(0.14, widest / Math.hypot(dx, dy));
  const [x, y] = [head.x + 0.18 * dx, head.y + 0.18 * dy];
  return `M${head.x},${head.y} ${x - share * dy},${y + share * dx} ${tail.x},${tail.y} ${x + share * dy},${y - share * dx}z`;
}

function put(circle, pixel, radius) {
  circle.setAttribute("cx", pixel.x);
  circle.setAttribute("cy", pixel.y);
  circle.setAttribute("r", radius);
}

export class Overlay {
  #parts = [];
  #hovered;
  #label = shape("text");
  #mark = shape("circle", "mark");

  /** `grab(joint)` returns null, or the `move(pixel)` and `drop()` of a drag. */
  constructor(svg, grab, redraw) {
    Object.assign(this, { svg, grab, redraw });
  }

  setJoints(joints) {
    this.#hovered = undefined;
    this.#parts = joints.map((joint) => ({ joint, bone: shape("path", joint.side), dot: this.#makeDot(joint) }));
    const layers = ["bone", "dot"].flatMap((layer) => this.#parts.map((part) => part[layer]));
    this.svg.replaceChildren(...layers, this.#mark, this.#label);
  }

  #makeDot(joint) {
    const dot = shape("circle");
    dot.dataset.joint = joint.name;
    dot.onpointerenter = dot.onpointerleave = (event) => {
      this.#hovered = event.type === "pointerenter" ? joint : undefined;
      this.redraw();
    };
    dot.onpointerdown = (event) => this.#beginDrag(dot, joint, event);
    return dot;
  }

  #beginDrag(dot, joint, start) {
    const drag = start.button === 0 && this.grab(joint);
    if (!drag) return;
    const [x, y] = [dot.cx.baseVal.value, dot.cy.baseVal.value];
    let hasMoved = false;
    dot.setPointerCapture(start.pointerId);
    dot.onpointermove = (event) => {
      const [dx, dy] = [event.clientX - start.clientX, event.clientY - start.clientY];
      hasMoved ||= Math.hypot(dx, dy) > 3;
      if (hasMoved) drag.move({ x: x + dx, y: y + dy });
    };
    dot.onlostpointercapture = () => {
      dot.onpointermove = dot.onlostpointercapture = null;
      if (hasMoved) drag.drop?.();
    };
  }

  /** `pixels` are by joint number, and `moved` is keyed by it. `mark` is a pixel, or nothing. */
  draw(pixels, selected, moved, mark) {
    for (const { joint, bone, dot } of this.#parts) {
      const own = pixels[joint.number];
      const head = joint.parent && pixels[joint.parent.number];
      // Fingers would be lost under dots of the usual size.
      const room = head ? Math.hypot(own.x - head.x, own.y - head.y) : Infinity;
      put(dot, own, own.z > 1 ? 0 : joint === selected ? 6.5 : Math.min(5, 2 + room / 8));
      dot.classList.toggle("selected", joint === selected);
      dot.classList.toggle("moved", moved.has(joint.number));
      bone.setAttribute("d", head && head.z < 1 && own.z < 1 ? boneOutline(head, own) : "");
    }
    put(this.#mark, mark ?? { x: 0, y: 0 }, mark ? 6 : 0);
    const named = this.#hovered ?? selected;
    this.#label.textContent = named?.name ?? "";
    if (!named) return;
    this.#label.setAttribute("x", pixels[named.number].x + 12);
    this.#label.setAttribute("y", pixels[named.number].y - 8);
  }
}
