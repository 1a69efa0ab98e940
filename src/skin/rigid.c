#include "skin/rigid.h"

#include "core/bounds.h"
#include "skin/blend.h"

void marrow_skin_bind(marrow_skin *skin, int vertex, int joint)
{
    size_t first = (size_t)vertex * (size_t)skin->influences;
    for (int i = 0; i < skin->influences; i++) {
        skin->joints[first + i] = (uint16_t)(i ? 0 : joint);
        skin->weights[first + i] = i ? 0 : 1;
    }
}

static marrow_status find_strongest(marrow_arena *arena, const marrow_mesh *mesh,
                                    const bool *chosen, const marrow_skin *skin, int *joint)
{
    float *sums;
    MARROW_ALLOCATE(arena, sums, MARROW_MAX_JOINTS);
    for (int v = 0; v < mesh->vertex_count; v++) {
        if (chosen[v]) /* A point cloud has no area. */
            marrow_blend_vertex(skin, v, 1e-20f, sums);
    }
    for (int t = 0; t < mesh->triangle_count; t++) {
        for (int k = 0; k < 3; k++) {
            if (chosen[mesh->triangles[t][k]])
                marrow_blend_vertex(skin, (int)mesh->triangles[t][k], marrow_mesh_area(mesh, t),
                                    sums);
        }
    }
    *joint = 0;
    for (int j = 1; j < MARROW_MAX_JOINTS; j++)
        *joint = sums[j] > sums[*joint] ? j : *joint;
    marrow_arena_free(arena, sums);
    return MARROW_OK;
}

marrow_status marrow_skin_make_rigid(marrow_arena *arena, const marrow_mesh *mesh,
                                     const bool *chosen, int joint, marrow_skin *skin)
{
    if (joint < 0)
        MARROW_TRY(find_strongest(arena, mesh, chosen, skin, &joint));
    for (int v = 0; v < mesh->vertex_count; v++) {
        if (chosen[v])
            marrow_skin_bind(skin, v, joint);
    }
    return MARROW_OK;
}
