/* How good a rig is, judged without an artist's to compare it with. */
#ifndef MARROW_QUALITY_SCORE_H
#define MARROW_QUALITY_SCORE_H

#include "shape/shape.h"

#define MARROW_MOST_NOTES 4

typedef struct marrow_quality {
    float score;     /* 0 to 100. */
    float inside;    /* The share of bone length that is inside the shape. */
    float coverage;  /* The share of the surface that has a bone near. */
    float closeness; /* 1 if the surface lies close around the bones. */
    float symmetry;  /* 1 if the joints mirror exactly; negative if the shape is not symmetric. */
    float stretch;   /* The mean relative change of edge length in random poses. */
    const char *notes[MARROW_MOST_NOTES]; /* What is doubtful, and what to try. */
    int note_count;
} marrow_quality;

/* Only the parts that need no weights. `skeleton` is in shape space. */
marrow_status marrow_score_skeleton(marrow_arena *scratch, const marrow_shape *shape,
                                    const marrow_skeleton *skeleton, marrow_quality *quality);

/* `rig` is in world space with valid weights, and `shape` was made from its mesh. */
marrow_status marrow_score_rig(marrow_arena *scratch, const marrow_shape *shape,
                               const marrow_rig *rig, marrow_quality *quality);

#endif
