/* The geometric weights, and what they say about each joint and each loose part. */
#ifndef MARROW_SKIN_NET_SURVEY_H
#define MARROW_SKIN_NET_SURVEY_H

#include "skin/reach.h"

typedef struct marrow_joint_survey {
    float share, subtree_share; /* Of the surface, by heat. */
    float radius;               /* The mean distance to the surface that it heats. */
    float head_depth, middle_depth;
    vec3 arrival; /* The direction from its parent, or zero. */
    int child_count;
} marrow_joint_survey;

typedef struct marrow_part_survey {
    box3 bounds;
    float share;  /* Of the surface. */
    float purity; /* The greatest mean heat of any joint. */
} marrow_part_survey;

typedef struct marrow_skin_survey {
    const marrow_shape *shape;
    const marrow_skeleton *skeleton;
    marrow_bones bones;
    marrow_reach reach;
    float *heat;   /* (joints, vertices), summing to 1 at each vertex. */
    vec3 *normals; /* Per vertex; they may point inwards. */
    float *shares; /* Per vertex: of the surface. */
    marrow_joint_survey *joints;
    marrow_part_survey *parts;
    float *part_heat; /* (parts, joints): the mean. */
    float purity;     /* The mean over the surface: near 1 for a machine of rigid parts. */
    float edge_length;
} marrow_skin_survey;

/* `skeleton` is in shape space, and has a joint. */
marrow_status marrow_skin_survey_make(marrow_context *context, marrow_arena *arena,
                                      const marrow_shape *shape, const marrow_skeleton *skeleton,
                                      marrow_skin_survey *survey);

static inline float *marrow_heat_of(const marrow_skin_survey *survey, int joint)
{
    return survey->heat + (size_t)joint * (size_t)survey->reach.vertex_count;
}

static inline float *marrow_part_heat_of(const marrow_skin_survey *survey, int part)
{
    return survey->part_heat + (size_t)part * (size_t)survey->reach.joint_count;
}

#endif
