/* A skirt spans the gap between the legs, before and behind, without the groove that thighs have
 * where they touch, and ends in a hem that overhangs them. */
#include "details/cloth.h"

enum {
    LEVELS = 32,
    FIRST_LEVEL = 5 /* Below the crotch. */
};

#define SHORTEST_SKIRT 0.23f /* Of a leg's length. */
#define SHORTEST_HOLLOW 0.07f
#define SHORTEST_SOLID 0.14f /* A short one with a lid may as well be a belly. */
#define DEEPEST_GROOVE 0.85f

static const vec3 AHEAD = {{0, 0, 1}}, BEHIND = {{0, 0, -1}};

/* The skirt's section at one height. */
typedef struct section {
    vec3 middle;
    float front, back;
    int vertex; /* On the front; -1 if there is no skirt there. */
} section;

static vec3 leg_at(const vec3 *leg, float height)
{
    int i = height > leg[1].y ? 0 : 1;
    float drop = float_max(leg[i].y - leg[i + 1].y, 1e-6f);
    return vec3_lerp(leg[i], leg[i + 1], float_clamp((leg[i].y - height) / drop, 0, 1));
}

static float height_of(const marrow_wearer *wearer, int level)
{
    return wearer->hips.y - wearer->leg_length * (float)level / LEVELS;
}

/* The outermost surface behind, but for a cape or hair that hangs over it. */
static float depth_behind(const marrow_shape *shape, vec3 from, int part)
{
    vec3 far = vec3_add_scaled(from, BEHIND, 0.35f);
    return 0.35f - marrow_ray_length(shape, far, AHEAD, 0.35f, marrow_only_part(part));
}

static section section_at(const marrow_wearer *wearer, int level)
{
    const marrow_shape *shape = wearer->surface->shape;
    float height = height_of(wearer, level), before_leg;
    vec3 left = leg_at(wearer->legs[0], height), right = leg_at(wearer->legs[1], height);
    section s = {.middle = VEC3((left.x + right.x) / 2 + 1e-4f, height, (left.z + right.z) / 2)};
    s.vertex = marrow_outermost_vertex(shape, s.middle, AHEAD, &s.front);
    if (s.vertex < 0)
        return s;
    int part = shape->parts[s.vertex];
    s.back = depth_behind(shape, s.middle, part);
    float over_legs = FLT_MAX;
    for (int side = 0; side < 2; side++) {
        vec3 leg = VEC3((side ? right : left).x, height, s.middle.z);
        marrow_outermost_vertex(shape, leg, AHEAD, &before_leg);
        over_legs = float_min(over_legs, before_leg + depth_behind(shape, leg, part));
    }
    if (s.back < 0.25f * s.front || s.front + s.back < DEEPEST_GROOVE * over_legs)
        s.vertex = -1;
    return s;
}

/* Of the thicker leg just below a height; 0 at the floor. */
static float leg_radius_below(const marrow_wearer *wearer, int level)
{
    float radius = 0, radii[8];
    for (int side = 0; side < 2 && level + 3 < LEVELS; side++) {
        vec3 leg = leg_at(wearer->legs[side], height_of(wearer, level + 2));
        for (int i = 0; i < 8; i++)
            radii[i] = marrow_ray_length(wearer->surface->shape, leg,
                                         marrow_spoke(VEC3(0, 1, 0), i, 8), 0.1f, MARROW_ALL_PARTS);
        radius = float_max(radius, marrow_median(radii, 8));
    }
    return radius;
}

static bool is_skirt(const marrow_wearer *wearer, const section *sections, int hem,
                     float leg_radius)
{
    const section *last = &sections[hem - 1];
    float length = wearer->hips.y - (last->middle.y + height_of(wearer, hem)) / 2;
    float deepest = 0, depth = last->front + last->back;
    for (int level = FIRST_LEVEL; level < hem; level++)
        deepest = float_max(deepest, sections[level].front + sections[level].back);
    /* Up from under the hem, a hollow skirt has room to the crotch. */
    vec3 under = vec3_add(last->middle, VEC3(0, -2 * wearer->leg_length / LEVELS, 0));
    bool is_hollow = marrow_ray_length(wearer->surface->shape, under, VEC3(0, 1, 0), length,
                                       MARROW_ALL_PARTS) > 0.3f * length + last->middle.y - under.y;
    return length > SHORTEST_SKIRT * wearer->leg_length &&
           length > (is_hollow ? SHORTEST_HOLLOW : SHORTEST_SOLID) && depth > 0.85f * deepest &&
           depth > (is_hollow ? 2.2f : 2.8f) * leg_radius;
}

static vec3 closest_on_legs(const marrow_wearer *wearer, vec3 point)
{
    vec3 best = wearer->legs[0][0];
    for (int i = 0; i < 6; i++) {
        const vec3 *leg = wearer->legs[i / 3];
        vec3 closest = segment_closest(leg[i % 3], leg[i % 3 + 1], point);
        if (vec3_distance_squared(closest, point) < vec3_distance_squared(best, point))
            best = closest;
    }
    return best;
}

/* Where skirt and legs are one surface: 0 on a leg, and rising across a lid. */
static float freedom_from_legs(const marrow_wearer *wearer, float hem, float leg_radius, int vertex)
{
    const marrow_shape *shape = wearer->surface->shape;
    vec3 point = shape->mesh.positions[vertex], bone = closest_on_legs(wearer, point);
    vec3 out = vec3_normalize(vec3_sub(point, bone));
    float step = wearer->leg_length / LEVELS;
    marrow_part_filter own = marrow_only_part(shape->parts[vertex]);
    if (point.y < hem - 3 * step)
        return 0;
    bool is_covered =
        vec3_dot(out, wearer->surface->normals[vertex]) > 0.5f &&
        marrow_ray_length(shape, vec3_add_scaled(point, out, 0.002f),
                          vec3_normalize(VEC3(out.x, 0, out.z)), 0.3f, own) < 0.3f &&
        marrow_bvh_first_hit(&shape->bvh, bone, vec3_lerp(bone, point, 0.95f), own) == 1;
    if (is_covered)
        return 0;
    if (point.y > hem + step)
        return 1;
    return marrow_ramp(vec3_distance(point, bone), 1.2f * leg_radius + 0.003f,
                       1.7f * leg_radius + 0.01f);
}

marrow_status marrow_skirt_find(marrow_arena *arena, const marrow_wearer *wearer, const bool *taken,
                                marrow_cloth *cloth)
{
    const marrow_shape *shape = wearer->surface->shape;
    section sections[LEVELS];
    int hem = FIRST_LEVEL + 2, *pieces;
    for (int level = FIRST_LEVEL; level < LEVELS && level <= hem; level++) {
        sections[level] = section_at(wearer, level);
        hem = sections[level].vertex >= 0 ? int_max(hem, level + 1) : hem;
    }
    const section *last = &sections[hem - 1];
    float leg_radius = leg_radius_below(wearer, hem);
    if (last->vertex < 0 || taken[last->vertex] || !is_skirt(wearer, sections, hem, leg_radius))
        return MARROW_OK;

    MARROW_TRY(marrow_pieces_below(arena, &shape->mesh, wearer->hips.y, &pieces));
    int piece = pieces[sections[hem - 2].vertex >= 0 ? sections[hem - 2].vertex : last->vertex];
    float hem_height = height_of(wearer, hem), lowest = FLT_MAX;
    for (int v = 0; v < shape->mesh.vertex_count; v++)
        lowest = pieces[v] == piece ? float_min(lowest, shape->mesh.positions[v].y) : lowest;
    bool has_legs = lowest < shape->bounds.low.y + 0.2f * wearer->leg_length;
    *cloth = (marrow_cloth){MARROW_ROLE_SKIRT, NULL, sections[FIRST_LEVEL].middle, 0};
    cloth->top.y = wearer->hips.y;
    cloth->top.z += (last->front - last->back) / 4;
    MARROW_ALLOCATE(arena, cloth->freedom, shape->mesh.vertex_count);
    for (int v = 0; v < shape->mesh.vertex_count; v++) {
        if (pieces[v] == piece && !taken[v])
            cloth->freedom[v] = has_legs ? freedom_from_legs(wearer, hem_height, leg_radius, v) : 1;
    }
    return MARROW_OK;
}
