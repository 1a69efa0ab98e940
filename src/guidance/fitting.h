/* A template on its way into a shape. */
#ifndef MARROW_GUIDANCE_FITTING_H
#define MARROW_GUIDANCE_FITTING_H

#include "rig/rig.h"

typedef struct marrow_fitting {
    marrow_arena *arena;
    marrow_rig given; /* Upright, and laid over the guess at about its size. */
    const marrow_rig *guess;
    vec3 *given_ends, *guess_ends; /* Of each bone. */

    /* By joint of the template. */
    int *matches; /* The guessed joint that it stands on, or -1. */
    bool *is_placed;
    vec3 *positions;
    vec3 *ends; /* Of a placed joint's bone; at the joint where that is not known. */
} marrow_fitting;

/* Pairs the joints that a body has one of, and returns how many there are. Needs only the labels.
 */
int marrow_fitting_match(marrow_fitting *fitting);

/* Places the joints of the spine and the neck along the guess's. */
marrow_status marrow_fitting_place_trunk(marrow_fitting *fitting);

/* Places the chain that starts at `first` along the guess's chain of its kind that is not `taken`
 * (by guessed joint), and that ends nearest to `expected`. There may be none. */
marrow_status marrow_fitting_place_chain(marrow_fitting *fitting, int first, vec3 expected,
                                         bool *taken);

/* The last joint of the chain from `first`. */
int marrow_chain_last(const marrow_skeleton *skeleton, int first);

#endif
