#include "rig/pose.h"

void marrow_pose_joints(const marrow_skeleton *skeleton, const quat *turns, similarity *moves)
{
    for (int j = 0; j < skeleton->joint_count; j++) {
        vec3 pivot = skeleton->positions[j];
        similarity own = {turns[j], 1, vec3_sub(pivot, quat_rotate(turns[j], pivot))};
        int parent = skeleton->parents[j];
        moves[j] = parent < 0 ? own : similarity_multiply(moves[parent], own);
    }
}

vec3 marrow_pose_vertex(const marrow_skin *skin, const similarity *moves, int vertex, vec3 rest)
{
    vec3 point = rest;
    size_t slot = (size_t)vertex * (size_t)skin->influences;
    for (int i = 0; i < skin->influences; i++, slot++) {
        if (skin->weights[slot] > 0) {
            vec3 moved = similarity_apply(moves[skin->joints[slot]], rest);
            point = vec3_add_scaled(point, vec3_sub(moved, rest), skin->weights[slot]);
        }
    }
    return point;
}

void marrow_pose_vertices(const marrow_skin *skin, const similarity *moves, const vec3 *rest,
                          vec3 *posed)
{
    for (int v = 0; v < skin->vertex_count; v++)
        posed[v] = marrow_pose_vertex(skin, moves, v, rest[v]);
}
