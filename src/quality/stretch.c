#include "quality/stretch.h"

#include "core/random.h"
#include "rig/pose.h"

#define MOST_TRIANGLES 8000

marrow_status marrow_random_pose(marrow_arena *scratch, const marrow_skeleton *skeleton, int number,
                                 similarity *moves)
{
    quat *turns;
    MARROW_ALLOCATE(scratch, turns, skeleton->joint_count);
    marrow_random random = {marrow_scramble((uint64_t)number + 1)};
    for (int j = 0; j < skeleton->joint_count; j++) {
        vec3 turn = VEC3(0, 0, 0);
        for (int axis = 0; axis < 3 && skeleton->parents[j] >= 0; axis++)
            turn.v[axis] = marrow_random_range(&random, -MARROW_PI / 6, MARROW_PI / 6);
        turns[j] = quat_from_turn(turn);
    }
    marrow_pose_joints(skeleton, turns, moves);
    return MARROW_OK;
}

marrow_status marrow_measure_stretch(marrow_arena *scratch, const marrow_rig *rig, float *stretch)
{
    const marrow_mesh *mesh = &rig->mesh;
    similarity *moves;
    MARROW_ALLOCATE(scratch, moves, rig->skeleton.joint_count);
    int count = int_min(mesh->triangle_count, MOST_TRIANGLES);
    double change = 0, length = 0;
    for (int pose = 0; pose < MARROW_TEST_POSES; pose++) {
        MARROW_TRY(marrow_random_pose(scratch, &rig->skeleton, pose, moves));
        for (int i = 0; i < count; i++) {
            int t = (int)((int64_t)i * mesh->triangle_count / count);
            vec3 rest[3], posed[3];
            for (int k = 0; k < 3; k++) {
                rest[k] = marrow_mesh_corner(mesh, t, k);
                posed[k] =
                    marrow_pose_vertex(&rig->skin, moves, (int)mesh->triangles[t][k], rest[k]);
            }
            for (int k = 0; k < 3; k++) {
                float before = vec3_distance(rest[k], rest[(k + 1) % 3]);
                change += fabsf(vec3_distance(posed[k], posed[(k + 1) % 3]) - before);
                length += before;
            }
        }
    }
    *stretch = length > 0 ? (float)(change / length) : 0;
    return MARROW_OK;
}
