/* The data that every stage works on. Arrays live in the arena of whoever made them. */
#ifndef MARROW_RIG_RIG_H
#define MARROW_RIG_RIG_H

#include "core/arena.h"
#include "core/maths.h"
#include "rig/roles.h"

#include <stdint.h>

/* With no triangles, a point cloud. */
typedef struct marrow_mesh {
    int vertex_count;
    int triangle_count;
    vec3 *positions;
    uint32_t (*triangles)[3];
} marrow_mesh;

/* At rest, in the same space as its mesh. Parents precede children. */
typedef struct marrow_skeleton {
    int joint_count;
    int *parents;       /* -1 at a root. A file's skeleton may have several. */
    vec3 *positions;    /* Not relative to the parent. */
    quat *rotations;    /* Likewise. */
    const char **names; /* Unique and never empty. */

    /* Unless it `is_labelled`, the labels are zeros, the plan is unknown and the frame unturned. */
    bool is_labelled;
    marrow_joint_label *labels;
    marrow_body_plan plan;
    quat upright; /* Turns its space so that the body stands along +Y and faces +Z. */
} marrow_skeleton;

/* `influences` slots per vertex. An unused slot has weight 0 and joint 0. */
typedef struct marrow_skin {
    int vertex_count; /* 0 when there are no weights. */
    int influences;
    uint16_t *joints;
    float *weights;
} marrow_skin;

/* Any of the three may be empty. */
typedef struct marrow_rig {
    marrow_mesh mesh;
    marrow_skeleton skeleton;
    marrow_skin skin;
} marrow_rig;

box3 marrow_mesh_bounds(const marrow_mesh *mesh);

/* Over the vertices of triangles, if there are any: scans carry stray points. */
box3 marrow_mesh_surface_bounds(const marrow_mesh *mesh);

static inline vec3 marrow_mesh_corner(const marrow_mesh *mesh, int triangle, int corner)
{
    return mesh->positions[mesh->triangles[triangle][corner]];
}

/* The point of a triangle in which its corners have these shares. */
static inline vec3 marrow_mesh_blend(const marrow_mesh *mesh, int triangle, vec3 blend)
{
    vec3 point = vec3_scale(marrow_mesh_corner(mesh, triangle, 0), blend.x);
    point = vec3_add_scaled(point, marrow_mesh_corner(mesh, triangle, 1), blend.y);
    return vec3_add_scaled(point, marrow_mesh_corner(mesh, triangle, 2), blend.z);
}

/* By the triangle's winding, and twice its area long. */
static inline vec3 marrow_mesh_normal(const marrow_mesh *mesh, int triangle)
{
    vec3 a = marrow_mesh_corner(mesh, triangle, 0);
    return vec3_cross(vec3_sub(marrow_mesh_corner(mesh, triangle, 1), a),
                      vec3_sub(marrow_mesh_corner(mesh, triangle, 2), a));
}

static inline float marrow_mesh_area(const marrow_mesh *mesh, int triangle)
{
    return vec3_length(marrow_mesh_normal(mesh, triangle)) / 2;
}

/* Room for `joint_count` joints: unnamed roots at the origin, unturned. */
marrow_status marrow_skeleton_allocate(marrow_arena *arena, int joint_count,
                                       marrow_skeleton *skeleton);

/* The same, but with the plan and the frame of `like`, which `skeleton` may be. */
marrow_status marrow_skeleton_allocate_like(marrow_arena *arena, int joint_count,
                                            const marrow_skeleton *like, marrow_skeleton *skeleton);

/* Copies all that is known of a joint but its parent. The name is shared. */
void marrow_skeleton_copy_joint(marrow_skeleton *to, int to_joint, const marrow_skeleton *from,
                                int from_joint);

/* The first joint with exactly this label, or -1. */
int marrow_skeleton_find(const marrow_skeleton *skeleton, marrow_joint_label label);

/* A copy with positions, axes and frame moved. The names are shared with `skeleton`. */
marrow_status marrow_skeleton_transform(marrow_arena *arena, const marrow_skeleton *skeleton,
                                        similarity transform, marrow_skeleton *moved);

/* All weights 0. */
marrow_status marrow_skin_allocate(marrow_arena *arena, int vertex_count, int influences,
                                   marrow_skin *skin);

/* Adds `weight` for `joint` to a vertex, whose slots stay sorted from the strongest. When they are
 * full, the weakest drops out. */
void marrow_skin_add(marrow_skin *skin, int vertex, int joint, float weight);

/* The sum of a vertex's weights. */
float marrow_skin_total(const marrow_skin *skin, int vertex);

/* Scales a vertex's weights to sum to 1. Returns false if it has none. */
bool marrow_skin_normalize(marrow_skin *skin, int vertex);

/* Only the vertices in `keep` of a rig with weights, and the triangles among them. It may share
 * arrays with `rig`, or be it. */
marrow_status marrow_rig_select(marrow_arena *arena, const marrow_rig *rig, const bool *keep,
                                marrow_rig *selected);

#endif
