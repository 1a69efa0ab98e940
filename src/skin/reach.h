/* How far each joint's bones are from each vertex, going through the inside of the shape. */
#ifndef MARROW_SKIN_REACH_H
#define MARROW_SKIN_REACH_H

#include "core/context.h"
#include "skin/bones.h"

typedef struct marrow_reach {
    int vertex_count, joint_count;
    float *distances; /* (joints, vertices); FLT_MAX where a joint is out of reach. */
    float *nearest;   /* Per vertex: the least of them, which is always in reach. */
} marrow_reach;

marrow_status marrow_reach_measure(marrow_context *context, marrow_arena *arena,
                                   const marrow_shape *shape, const marrow_bones *bones,
                                   marrow_reach *reach);

static inline float *marrow_reach_of(const marrow_reach *reach, int joint)
{
    return reach->distances + (size_t)joint * (size_t)reach->vertex_count;
}

/* A bone right under the skin counts as nearer than one that the skin sees at a slant. */
static inline float marrow_squareness(float cosine)
{
    return (1 + float_max(cosine, -0.2f)) / 2;
}

/* The distance at which a joint stops counting, where the nearest is `nearest` away. */
float marrow_reach_limit(float nearest);

#endif
