/* The bones that the humanoid standards share, and what each standard calls them. */
#ifndef MARROW_ANATOMY_HUMANOID_H
#define MARROW_ANATOMY_HUMANOID_H

#include "rig/rig.h"

/* VRM 0.x has Unity's bones, with a small first letter. */
typedef enum marrow_scheme {
    MARROW_SCHEME_UNITY,
    MARROW_SCHEME_UNREAL,
    MARROW_SCHEME_GODOT,
    MARROW_SCHEME_MIXAMO,
    MARROW_SCHEME_VRM,
    MARROW_SCHEME_VRM_0,
    MARROW_SCHEME_COUNT
} marrow_scheme;

/* `convention` is an engine's. */
static inline marrow_scheme marrow_scheme_of(marrow_convention convention)
{
    return (marrow_scheme)(MARROW_SCHEME_UNITY + (int)convention - MARROW_CONVENTION_UNITY);
}

#define MARROW_FINGERS 5

typedef struct marrow_bone_name {
    char text[48]; /* Empty if the scheme has no such bone. */
} marrow_bone_name;

/* Whether a labelled skeleton has an upright trunk, two arms and two legs. */
bool marrow_is_humanoid(const marrow_skeleton *skeleton);

/* The joint with this role on the first limb of a side, or -1. For a chain, its first. */
int marrow_humanoid_find(const marrow_skeleton *skeleton, marrow_role role, marrow_side side);

/* How many joints follow one another from the one with this label, counting it. */
int marrow_chain_length(const marrow_skeleton *skeleton, marrow_joint_label first);

/* How many fingers, toes or wing fingers the limb of such a joint has. */
int marrow_digit_count(const marrow_skeleton *skeleton, marrow_joint_label label);

/* Which finger a joint is on, from 0 for the thumb. A mitten's one chain is the index finger. */
int marrow_finger_number(const marrow_skeleton *skeleton, int joint);

/* The first joint of the finger that a metacarpal leads to, or -1 if `joint` is none. */
int marrow_metacarpal_finger(const marrow_skeleton *skeleton, int joint);

/* What a scheme calls a joint of a humanoid. Mixamo's names have their prefix. */
marrow_bone_name marrow_humanoid_name(const marrow_skeleton *skeleton, int joint,
                                      marrow_scheme scheme);

/* Labels the joints that `names` (joint_count, NULL allowed) name in one scheme, with or without a
 * prefix, if they include the hips, head and limbs. Returns whether they do. Sides are as named. */
bool marrow_humanoid_read_names(const marrow_skeleton *skeleton, const char *const *names,
                                marrow_joint_label *labels);

/* The frame of a humanoid with such labels, from its head, feet and sides; its toes overrule sides
 * that are swapped. Directions near an axis become that axis. False if the joints tell none. */
bool marrow_humanoid_frame(const marrow_skeleton *skeleton, quat *upright);

#endif
