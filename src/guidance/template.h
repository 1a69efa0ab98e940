/* Fits the user's own skeleton into a shape, by way of the skeleton that was guessed for it. */
#ifndef MARROW_GUIDANCE_TEMPLATE_H
#define MARROW_GUIDANCE_TEMPLATE_H

#include "shape/shape.h"

typedef struct marrow_fit {
    marrow_skeleton skeleton; /* The template's joints, in the guess's space. */
    quat *turns;     /* By joint: how far its bone was turned from the upright template's. */
    int match_count; /* Of joints that were placed by their role. */
} marrow_fit;

/* Both rigs are labelled. `guess` is in shape space and has weights. `given` may be anywhere, and
 * its mesh and weights may be empty. */
marrow_status marrow_template_fit(marrow_arena *arena, const marrow_rig *given,
                                  const marrow_rig *guess, marrow_fit *fit);

/* An artist and the guess differ in habit: where a hip is, how far back a spine. `own` is the fit
 * of `given` into its own shape, whose difference from `given` is carried over to `fit`. */
void marrow_template_keep_habits(const marrow_skeleton *given, const marrow_shape *own_shape,
                                 const marrow_fit *own, const marrow_shape *shape, marrow_fit *fit);

#endif
