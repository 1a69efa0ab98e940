/* Forward kinematics and linear blend skinning. */
#ifndef MARROW_RIG_POSE_H
#define MARROW_RIG_POSE_H

#include "rig/rig.h"

/* `turns[j]` turns joint j about its own position, in the axes of the mesh's space as it is at
 * rest. `moves[j]` receives what takes a resting point that follows joint j to its posed place. */
void marrow_pose_joints(const marrow_skeleton *skeleton, const quat *turns, similarity *moves);

/* A vertex with no weights stays where it is. */
vec3 marrow_pose_vertex(const marrow_skin *skin, const similarity *moves, int vertex, vec3 rest);

/* The same for all: fills `posed` (skin->vertex_count). */
void marrow_pose_vertices(const marrow_skin *skin, const similarity *moves, const vec3 *rest,
                          vec3 *posed);

#endif
