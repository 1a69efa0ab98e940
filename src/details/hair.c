/* With the skull cut out of the surface, long hair is a piece that starts at the scalp, hangs low,
 * and is not the body. Hair that is fused to the back cannot swing, and is rightly missed. */
#include "details/cloth.h"

/* In radii of the skull. */
#define SCALP 1.35f
#define FREE_OF_SCALP 1.8f
#define CHIN 1.25f
#define CHAIN_SPACING 1.3f

#define SHORTEST_HAIR 0.05f /* Below the skull. */

typedef struct piece {
    box3 bounds;
    float area, farthest;
    bool leaves_scalp;
    bool is_body; /* Or a beard, or a hood: it closes in front of the throat. */
} piece;

/* The largest ball above the head's joint. */
static marrow_ball find_skull(const marrow_wearer *wearer)
{
    const marrow_shape *shape = wearer->surface->shape;
    vec3 base = wearer->skeleton->positions[wearer->head];
    float height = shape->bounds.high.y - base.y;
    marrow_ball skull = {0};
    for (int up = 3; up < 12; up++) {
        for (int ahead = -2; ahead <= 2; ahead++) {
            vec3 point =
                vec3_add(base, VEC3(0, height * (float)up / 16, height * (float)ahead / 14));
            float depth =
                float_min(marrow_volume_depth(&shape->volume, point), 1.5f * (point.y - base.y));
            if (depth > skull.radius)
                skull = (marrow_ball){point, depth, 0};
        }
    }
    return skull;
}

static void measure_pieces(const marrow_wearer *wearer, marrow_ball skull, const bool *outside,
                           const int *numbers, piece *pieces)
{
    const marrow_mesh *mesh = &wearer->surface->shape->mesh;
    for (int v = 0; v < mesh->vertex_count; v++) {
        piece *p = &pieces[numbers[v]];
        p->bounds = box3_include(numbers[v] == v ? BOX3_EMPTY : p->bounds, mesh->positions[v]);
        p->area += wearer->surface->areas[v];
        p->farthest = float_max(p->farthest, vec3_distance(mesh->positions[v], skull.centre));
    }
    float throat = wearer->skeleton->positions[wearer->head].z;
    for (int t = 0; t < mesh->triangle_count; t++) {
        for (int k = 0; k < 6; k++) {
            uint32_t a = mesh->triangles[t][k % 3], b = mesh->triangles[t][(k + 1 + k / 3) % 3];
            if (!outside[a])
                continue;
            vec3 from = vec3_sub(mesh->positions[a], skull.centre),
                 to = vec3_sub(mesh->positions[b], skull.centre);
            piece *p = &pieces[numbers[a]];
            p->leaves_scalp |= !outside[b] && to.y > -0.7f * skull.radius;
            p->is_body |= from.x * to.x <= 0 && from.y < -CHIN * skull.radius &&
                          mesh->positions[a].z > throat && mesh->positions[b].z > throat;
        }
    }
}

static void mark_limbs(const marrow_wearer *wearer, const int *numbers, piece *pieces)
{
    const marrow_shape *shape = wearer->surface->shape;
    for (int j = 0; j < wearer->skeleton->joint_count; j++) {
        marrow_role role = wearer->skeleton->labels[j].role;
        if (role != MARROW_ROLE_FOREARM && role != MARROW_ROLE_HAND && role != MARROW_ROLE_SHIN)
            continue;
        marrow_surface_point skin =
            marrow_bvh_closest(&shape->bvh, wearer->skeleton->positions[j], 0.2f, MARROW_ALL_PARTS);
        if (skin.triangle >= 0)
            pieces[numbers[marrow_nearest_corner(&shape->mesh, skin)]].is_body = true;
    }
}

/* A wig, or a tail of hair that is a part of its own. */
static bool sits_on_skull(const marrow_surface *surface, int number, marrow_ball skull)
{
    const marrow_loose_part *part = &surface->parts[number];
    if (part->bounds.low.y < skull.centre.y - 0.6f)
        return false;
    for (int i = 0; i < part->vertex_count; i++) {
        vec3 offset = vec3_sub(surface->shape->mesh.positions[part->vertices[i]], skull.centre);
        if (vec3_length(offset) < 1.5f * skull.radius && offset.y > -0.4f * skull.radius)
            return true;
    }
    return false;
}

static bool hangs(const marrow_wearer *wearer, const piece *p, marrow_ball skull)
{
    float drop = skull.centre.y - p->bounds.low.y;
    bool is_long = drop > float_max(CHIN * skull.radius, skull.radius + SHORTEST_HAIR);
    bool is_tail = p->farthest > 2.3f * skull.radius && drop > 0.8f * skull.radius &&
                   box3_size(p->bounds).x < 1.3f * skull.radius &&
                   p->bounds.high.z < skull.centre.z;
    return (is_long || is_tail) && !p->is_body && p->area < 0.35f * wearer->surface->area &&
           p->bounds.low.y > wearer->legs[0][1].y;
}

marrow_status marrow_hair_find(marrow_arena *arena, const marrow_wearer *wearer, const bool *taken,
                               marrow_cloth *cloth)
{
    const marrow_shape *shape = wearer->surface->shape;
    const marrow_mesh *mesh = &shape->mesh;
    marrow_ball skull = find_skull(wearer);
    if (skull.radius < 0.02f)
        return MARROW_OK;
    bool *outside, *is_hair;
    int *numbers;
    piece *pieces;
    MARROW_ALLOCATE(arena, outside, mesh->vertex_count);
    MARROW_ALLOCATE(arena, is_hair, mesh->vertex_count);
    MARROW_ALLOCATE(arena, pieces, mesh->vertex_count);
    for (int v = 0; v < mesh->vertex_count; v++)
        outside[v] =
            !taken[v] && vec3_distance(mesh->positions[v], skull.centre) > SCALP * skull.radius;
    MARROW_TRY(marrow_mesh_pieces(arena, mesh, outside, &numbers));
    measure_pieces(wearer, skull, outside, numbers, pieces);
    mark_limbs(wearer, numbers, pieces);

    box3 bounds = BOX3_EMPTY;
    for (int v = 0; v < mesh->vertex_count; v++) {
        is_hair[v] = numbers[v] < v ? is_hair[numbers[v]]
                                    : outside[v] && hangs(wearer, &pieces[v], skull) &&
                                          (pieces[v].leaves_scalp ||
                                           sits_on_skull(wearer->surface, shape->parts[v], skull));
        bounds = is_hair[v] ? box3_include(bounds, mesh->positions[v]) : bounds;
    }
    if (bounds.low.y > bounds.high.y)
        return MARROW_OK;
    /* A tail swings from its tie, and a mane from the ears. */
    bool is_tail = box3_size(bounds).x < 1.5f * skull.radius;
    *cloth = (marrow_cloth){MARROW_ROLE_HAIR, NULL, skull.centre, CHAIN_SPACING * skull.radius};
    cloth->top.y = float_min(skull.centre.y + (is_tail ? 0.3f : -0.4f) * skull.radius,
                             bounds.high.y - 0.1f * skull.radius);
    MARROW_ALLOCATE(arena, cloth->freedom, mesh->vertex_count);
    for (int v = 0; v < mesh->vertex_count; v++) {
        float away = vec3_distance(mesh->positions[v], skull.centre) / skull.radius;
        cloth->freedom[v] =
            is_hair[v] ? 1e-4f + 0.9999f * marrow_ramp(away, SCALP, FREE_OF_SCALP) : 0;
    }
    return MARROW_OK;
}
