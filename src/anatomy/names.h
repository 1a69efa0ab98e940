/* Names for the joints of a labelled skeleton: "spine_2", "hind_shin_l", "leg3_foot_r". */
#ifndef MARROW_ANATOMY_NAMES_H
#define MARROW_ANATOMY_NAMES_H

#include "anatomy/humanoid.h"

/* Names each joint for its label, but for those in `keep`, which may be NULL. Names are unique in
 * any letter case. */
marrow_status marrow_skeleton_name(marrow_arena *arena, marrow_skeleton *skeleton,
                                   const bool *keep);

/* Gives a humanoid's standard joints their names in a scheme. Of the others, only those whose name
 * is NULL or is now taken get a new one. */
marrow_status marrow_skeleton_name_as(marrow_arena *arena, marrow_skeleton *skeleton,
                                      marrow_scheme scheme);

/* The reverse of marrow_skeleton_name, for a format without extras. Returns false, and leaves
 * `labels` zero, unless most of the names are of that kind. `*plan` may stay unknown. */
bool marrow_names_read(const marrow_skeleton *skeleton, marrow_joint_label *labels,
                       marrow_body_plan *plan);

#endif
