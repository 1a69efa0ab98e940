/* The point network. python/marrow/point_model.py computes the same. */
#ifndef MARROW_SKELETON_POINTS_NET_H
#define MARROW_SKELETON_POINTS_NET_H

#include "skeleton/reading.h"

/* Parts, sides and plans are probabilities. */
typedef struct marrow_point_outputs {
    float point_features[MARROW_POINTS][MARROW_POINT_WIDTH];
    float patch_features[MARROW_PATCHES][MARROW_PATCH_WIDTH];
    marrow_vote votes[MARROW_POINTS][MARROW_VOTE_KINDS];
    float parts[MARROW_POINTS][MARROW_PART_COUNT];
    float sides[MARROW_POINTS][MARROW_SIDE_COUNT];
    float plans[MARROW_BODY_COUNT];
    marrow_slot_reading slots[MARROW_SLOTS];
} marrow_point_outputs;

/* `nn` holds weights of the kind "points". */
marrow_status marrow_points_run(marrow_nn *nn, const marrow_points *points,
                                marrow_point_outputs *outputs, marrow_error *error);

#endif
