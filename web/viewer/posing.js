// Turns joints so that one of them follows the pointer.
import * as THREE from "three";

const PASSES = 12;
const LIMB_TOPS = { hand: "upper_arm", foot: "thigh" };

export const placeOf = (joint) => joint.node.getWorldPosition(new THREE.Vector3());

/** A hand or a foot bends its whole limb. Any other joint swings about its parent. */
function jointsToTurn(joint) {
  const limb = [];
  for (let above = joint.parent; above && joint.role in LIMB_TOPS; above = above.parent) {
    limb.push(above);
    if (above.role === LIMB_TOPS[joint.role]) return limb;
  }
  return joint.parent ? [joint.parent] : [];
}

/** Cyclic coordinate descent, in each node's own space, which may be scaled or mirrored. */
export function reach(joint, target) {
  const turned = jointsToTurn(joint);
  if (!turned.length) joint.node.position.copy(joint.node.parent.worldToLocal(target.clone()));
  for (let pass = 0; pass < PASSES; pass++) {
    for (const { node } of turned) {
      const [from, to] = [placeOf(joint), target.clone()].map((point) => node.worldToLocal(point).multiply(node.scale).normalize());
      if (from.lengthSq() && to.lengthSq()) node.quaternion.multiply(new THREE.Quaternion().setFromUnitVectors(from, to)).normalize();
    }
  }
}

/** A joint's turn from `rest`, in degrees about its own x, y and z. */
export function anglesOf(joint, rest) {
  const { x, y, z } = new THREE.Euler().setFromQuaternion(rest.clone().invert().multiply(joint.node.quaternion), "XZY");
  return [x, y, z].map(THREE.MathUtils.radToDeg);
}

export function setAngles(joint, rest, angles) {
  const turn = new THREE.Euler(...angles.map(THREE.MathUtils.degToRad), "XZY");
  joint.node.quaternion.setFromEuler(turn).premultiply(rest);
}
