/* Motion without a rig: where each vertex of a mesh is, at even steps of time. */
#ifndef MARROW_RIG_SEQUENCE_H
#define MARROW_RIG_SEQUENCE_H

#include "rig/rig.h"

#define MARROW_USUAL_FRAME_RATE 24.0f /* Where nothing says otherwise. */
#define MARROW_SLOWEST_FRAME_RATE 0.01f
#define MARROW_FASTEST_FRAME_RATE 10000.0f

typedef struct marrow_sequence {
    const char *name;
    int vertex_count, frame_count;
    float frame_rate; /* Per second; 0 when its file does not say. */
    vec3 *positions;  /* frame_count x vertex_count */
} marrow_sequence;

static inline vec3 *marrow_sequence_frame(const marrow_sequence *sequence, int frame)
{
    return sequence->positions + (size_t)frame * (size_t)sequence->vertex_count;
}

/* Refuses one that is empty or past a limit. */
marrow_status marrow_sequence_check_size(uint64_t vertex_count, uint64_t frame_count,
                                         marrow_error *error);

/* After that check: unnamed, with every vertex at the origin. */
marrow_status marrow_sequence_allocate(marrow_arena *arena, uint64_t vertex_count,
                                       uint64_t frame_count, marrow_sequence *sequence,
                                       marrow_error *error);

/* Refuses NaN, and numbers too large to square. */
marrow_status marrow_sequence_check(const marrow_sequence *sequence, marrow_error *error);

#endif
