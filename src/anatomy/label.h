/* Tells what each joint of an artist's skeleton is, from its names, its structure and its shape. */
#ifndef MARROW_ANATOMY_LABEL_H
#define MARROW_ANATOMY_LABEL_H

#include "anatomy/roles.h"
#include "rig/rig.h"

/* `rig` stands with +Y up and faces +Z, at any scale and origin. Its mesh and weights may be empty,
 * though they help. `*plan` is the body plan if that is known; MARROW_BODY_UNKNOWN is replaced by a
 * guess. Fills `labels` (joint_count). Fails only for lack of memory. */
marrow_status marrow_anatomy_label(const marrow_rig *rig, marrow_body_plan *plan,
                                   marrow_joint_label *labels);

#endif
