#include "shape/normals.h"

marrow_status marrow_shape_normals(marrow_arena *arena, const marrow_shape *shape, vec3 **normals)
{
    const marrow_mesh *mesh = &shape->mesh;
    vec3 *origins;
    float *volumes;
    MARROW_ALLOCATE(arena, *normals, mesh->vertex_count);
    MARROW_ALLOCATE(arena, origins, shape->part_count);
    MARROW_ALLOCATE(arena, volumes, shape->part_count);
    int *counts;
    MARROW_ALLOCATE(arena, counts, shape->part_count);
    for (int v = 0; v < mesh->vertex_count; v++) {
        int part = shape->parts[v];
        origins[part] = vec3_lerp(origins[part], mesh->positions[v], 1 / (float)++counts[part]);
    }
    for (int t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corners = mesh->triangles[t];
        int part = shape->parts[corners[0]];
        vec3 normal = marrow_mesh_normal(mesh, t);
        volumes[part] += vec3_dot(normal, vec3_sub(mesh->positions[corners[0]], origins[part]));
        for (int k = 0; k < 3; k++)
            (*normals)[corners[k]] = vec3_add((*normals)[corners[k]], vec3_normalize(normal));
    }
    for (int v = 0; v < mesh->vertex_count; v++)
        (*normals)[v] =
            vec3_scale(vec3_normalize((*normals)[v]), volumes[shape->parts[v]] < 0 ? -1 : 1);
    return MARROW_OK;
}
