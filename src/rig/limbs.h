/* The arms and legs of a labelled skeleton, as chains for inverse kinematics. */
#ifndef MARROW_RIG_LIMBS_H
#define MARROW_RIG_LIMBS_H

#include "rig/rig.h"

/* Directions are of unit length, at rest and in the skeleton's space. */
typedef struct marrow_ik_chain {
    int joints[4]; /* From the shoulder or hip to the hand or foot, each below the one before. */
    int count;     /* 3 or 4 in a whole limb. */
    vec3 hinge;    /* A positive turn about it folds the knee or the elbow. */
    vec3 pole;     /* Where the knee or the elbow points. */
} marrow_ik_chain;

/* False unless `first` is an upper arm or a thigh that leads to a second joint of its limb. */
bool marrow_ik_chain_find(const marrow_skeleton *skeleton, int first, marrow_ik_chain *chain);

/* Whether `joint` is below `top` in the tree. */
bool marrow_joint_is_below(const marrow_skeleton *skeleton, int joint, int top);

/* The least turn that takes the direction of `from` to that of `to`; none if either is zero. */
quat marrow_turn_between(vec3 from, vec3 to);

#endif
