// What the pointer does in the studio, besides posing.
import { $, notify } from "../viewer/dom.js";
import * as Hints from "./hints.js";

const ON_AXIS = 0.004; // Of the stage, where the model has a size of 1.
const FARTHEST_CENTRING = 0.08;

const middleOf = ([enter, leave]) => enter.clone().lerp(leave, 0.5);

/** The middle of the limb that is behind a point, if that is near. */
function centred({ stage, figure }, point) {
  const middles = figure.crossings(stage.rayThrough(stage.project(point))).map(middleOf);
  const [nearest] = middles.sort((a, b) => a.distanceTo(point) - b.distanceTo(point));
  return nearest?.distanceTo(point) < FARTHEST_CENTRING ? nearest : point;
}

/** The x of the body's mirror plane on the stage, if `joint` is on it or mirrored by its twin. */
function mirrorPlane(viewer, joint) {
  const middle = viewer.placeOf(viewer.figure.joints[0]).x;
  const [own, twin] = [joint, Hints.twinOf(joint, viewer.figure) ?? joint].map((some) => viewer.placeOf(some));
  return own.setX(2 * middle - own.x).distanceTo(twin) < ON_AXIS ? middle : undefined;
}

function moveTool(studio, viewer) {
  const grab = (joint) => {
    if (!studio.mayChangeJoints()) return null;
    const { figure, stage } = viewer;
    const plane = $("mirror").checked ? mirrorPlane(viewer, joint) : undefined;
    const twin = plane === undefined ? undefined : Hints.twinOf(joint, figure);
    const start = viewer.placeOf(joint);
    viewer.moved = new Map(viewer.moved);
    const put = (point) => {
      if (plane !== undefined && !twin) point.x = start.x;
      viewer.moved.set(joint.number, figure.toModel(point));
      if (twin) viewer.moved.set(twin.number, figure.toModel(point.setX(2 * plane - point.x)));
      stage.invalidate();
    };
    const drop = () => {
      if ($("centre").checked) put(centred(viewer, viewer.placeOf(joint)));
      const point = viewer.moved.get(joint.number);
      studio.note(Hints.pin(studio.hints, figure, (some) => studio.placeOf(some), joint, point, twin !== undefined), viewer.moved);
    };
    return { move: (pixel) => put(stage.unproject(pixel, start)), drop };
  };
  return { help: "Drag a joint to where it belongs, then re-skin.", grab };
}

function crossingAt({ stage, figure }, pixel) {
  const [crossing] = figure.crossings(stage.rayThrough(pixel));
  if (!crossing) notify("That missed the model. Click on its surface.");
  return crossing;
}

const mirroring = () => ($("mirror").checked ? {} : { mirror: false });

function addTool(studio, viewer) {
  const click = (pixel) => {
    const { figure, mark, selected } = viewer;
    const crossing = crossingAt(viewer, pixel);
    if (!crossing) return;
    viewer.mark = mark ? undefined : middleOf(crossing);
    viewer.stage.invalidate();
    if (!mark) return;
    const [from, to] = [mark, middleOf(crossing)].map((point) => Hints.spellPoint(figure.toModel(point), figure));
    const hint = { role: $("add-role").value, from, to, ...mirroring() };
    if ($("add-count").value && !["arm", "leg"].includes(hint.role)) hint.joints = Number($("add-count").value);
    if ($("add-parent").checked && selected) hint.parent = Hints.queryOf(selected, figure);
    studio.apply(Hints.withHint(studio.hints, "add", hint));
  };
  return { help: "Click where it starts, then its tip.", click };
}

function rigidTool(studio, viewer) {
  const click = (pixel) => {
    const crossing = crossingAt(viewer, pixel);
    if (!crossing) return;
    const at = Hints.spellPoint(viewer.figure.toModel(crossing[0]), viewer.figure);
    studio.apply(Hints.withHint(studio.hints, "rigid", { at, ...mirroring() }));
  };
  return { help: "Click a separate part, such as a helmet, that must not bend.", click };
}

export const makeTools = (studio, viewer) => ({
  move: moveTool(studio, viewer),
  add: addTool(studio, viewer),
  rigid: rigidTool(studio, viewer),
});
