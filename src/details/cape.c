/* A cape is a thin, wide sheet that hangs from the shoulders to below the hips, behind the back and
 * apart from it. */
#include "details/cloth.h"

#define THICKEST_CAPE 0.04f

static const vec3 BEHIND = {{0, 0, -1}};

static bool is_thin(const marrow_shape *shape, vec3 spine, float distance, int part)
{
    vec3 within = vec3_add_scaled(spine, BEHIND, distance - THICKEST_CAPE);
    if (!marrow_volume_contains(&shape->volume, within))
        return true;
    vec3 under = vec3_add_scaled(spine, BEHIND, distance - 5e-4f);
    return marrow_ray_length(shape, under, VEC3(0, 0, 1), THICKEST_CAPE, marrow_only_part(part)) <
               THICKEST_CAPE ||
           marrow_ray_length(shape, under, VEC3(0, 0, 1), 0.5f, marrow_only_part(part)) >= 0.5f;
}

marrow_status marrow_cape_find(marrow_arena *arena, const marrow_wearer *wearer, const bool *taken,
                               marrow_cloth *cloth)
{
    const marrow_shape *shape = wearer->surface->shape;
    const marrow_mesh *mesh = &shape->mesh;
    vec3 top = vec3_lerp(wearer->shoulders, wearer->hips, 0.15f);
    vec3 waist = vec3_add(vec3_lerp(wearer->shoulders, wearer->hips, 0.55f), VEC3(1e-4f, 0, 0));
    vec3 seat = vec3_add(wearer->hips, VEC3(1e-4f, -0.1f * wearer->leg_length, 0));
    float to_upper, to_lower;
    int upper = marrow_outermost_vertex(shape, waist, BEHIND, &to_upper), *pieces;
    int lower = marrow_outermost_vertex(shape, seat, BEHIND, &to_lower);
    if (wearer->chest < 0 || upper < 0 || lower < 0 || taken[upper] ||
        shape->parts[upper] != shape->parts[lower] ||
        wearer->surface->parts[shape->parts[upper]].bounds.high.y < top.y ||
        !is_thin(shape, seat, to_lower, shape->parts[lower]))
        return MARROW_OK;

    MARROW_TRY(marrow_pieces_below(arena, mesh, top.y, &pieces));
    box3 bounds = BOX3_EMPTY;
    float foremost = -FLT_MAX; /* A coat goes round the ribs, and must not swing from them. */
    for (int v = 0; v < mesh->vertex_count; v++) {
        if (pieces[v] != pieces[upper])
            continue;
        bounds = box3_include(bounds, mesh->positions[v]);
        if (mesh->positions[v].y < waist.y)
            foremost = float_max(foremost, mesh->positions[v].z);
    }
    float width = box3_size(bounds).x;
    if (pieces[lower] != pieces[upper] || width < 0.7f * wearer->shoulder_width ||
        foremost > waist.z + 0.3f * to_upper || bounds.low.y > seat.y - 0.1f * wearer->leg_length)
        return MARROW_OK;
    *cloth = (marrow_cloth){MARROW_ROLE_CAPE, NULL, top, width / 3};
    cloth->top.z = float_max(top.z, foremost) + 0.3f * width; /* So that chains fan out evenly. */
    MARROW_ALLOCATE(arena, cloth->freedom, mesh->vertex_count);
    for (int v = 0; v < mesh->vertex_count; v++)
        cloth->freedom[v] = pieces[v] == pieces[upper] ? 1 : 0;
    return MARROW_OK;
}
