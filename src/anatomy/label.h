/* Tells what each joint of an artist's skeleton is, from its names, its structure and its shape. */
#ifndef MARROW_ANATOMY_LABEL_H
#define MARROW_ANATOMY_LABEL_H

#include "rig/rig.h"
#include "rig/roles.h"

/* `rig` stands with +Y up and faces +Z, at any scale and origin. Its mesh and weights may be empty,
 * though they help. `*plan` is the body plan if that is known; MARROW_BODY_UNKNOWN is replaced by a
 * guess. Fills `labels` (joint_count). Fails only for lack of memory. */
marrow_status marrow_anatomy_label(const marrow_rig *rig, marrow_body_plan *plan,
                                   marrow_joint_label *labels);

/* The same, where some roles and sides are known: only joints whose role is "other" are guessed.
 * Limbs, digits and chains are then numbered, but for the joints that `is_numbered` (or NULL). */
marrow_status marrow_anatomy_complete(const marrow_rig *rig, const bool *is_numbered,
                                      marrow_body_plan *plan, marrow_joint_label *labels);

/* Labels the skeleton of a rig that stands as its `upright` says, keeping what is known of it. */
marrow_status marrow_anatomy_recognise(marrow_rig *rig);

#endif
