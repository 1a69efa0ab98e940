/* Between a skin's few slots per vertex and one weight for every joint. */
#ifndef MARROW_SKIN_BLEND_H
#define MARROW_SKIN_BLEND_H

#include "core/bounds.h"
#include "shape/bvh.h"

/* Adds `share` of a vertex's weights to `sums`, which has one entry per joint. */
void marrow_blend_vertex(const marrow_skin *skin, int vertex, float share, float *sums);

/* The same for a point on the surface of `mesh`, whose vertices `skin` is for. */
void marrow_blend_point(const marrow_mesh *mesh, const marrow_skin *skin,
                        marrow_surface_point point, float share, float *sums);

/* Sets a vertex to the strongest of `weights[joint * stride]`, summing to 1. Each is first lowered
 * by the strongest that does not fit, so that a joint fades out before it loses its slot. Returns
 * false if all are 0. */
bool marrow_keep_strongest(const float *weights, size_t stride, int joint_count, marrow_skin *skin,
                           int vertex);

/* Sets a vertex of `to` from a point on the surface of `mesh`, whose vertices `from` is for. */
bool marrow_blend_onto(const marrow_mesh *mesh, const marrow_skin *from, marrow_surface_point point,
                       marrow_skin *to, int vertex);

/* Sets a vertex of `to` from one of `from`: exactly, if it has as many slots. */
void marrow_copy_weights(const marrow_skin *from, int from_vertex, marrow_skin *to, int vertex);

/* Weights on their way to one vertex. Starts as {0}. */
typedef struct marrow_mixture {
    uint16_t joints[3 * MARROW_MAX_INFLUENCES];
    float weights[3 * MARROW_MAX_INFLUENCES];
} marrow_mixture;

void marrow_mixture_add(marrow_mixture *mixture, int joint, float weight);

/* The vertex gets `share` of its weight from the mixture, and keeps the rest. */
void marrow_mixture_store(const marrow_mixture *mixture, float share, marrow_skin *skin,
                          int vertex);

#endif
