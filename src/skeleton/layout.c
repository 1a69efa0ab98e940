#include "skeleton/layout.h"

#include "core/tune.h"

#define LAST (MARROW_CURVE_POINTS - 1)

static bool is_flat(const marrow_limb *limb)
{
    return limb->width > T(flat, 1.5f) * limb->girth;
}

static bool reaches_floor(const marrow_shape *shape, const marrow_limb *limb, float tolerance)
{
    const marrow_curve *curve = &limb->curve;
    float lowest = FLT_MAX;
    for (int i = LAST / 2; i <= LAST; i++)
        lowest = float_min(lowest, curve->points[i].y - curve->radii[i]);
    return lowest - shape->bounds.low.y < tolerance * box3_size(shape->bounds).y &&
           curve->points[0].y - lowest > 0.1f * curve->length;
}

static void find_legs(const marrow_shape *shape, const marrow_body *body, float tolerance,
                      float least_drop, marrow_layout *layout)
{
    for (int l = 0; l < body->limb_count; l++) {
        const marrow_limb *limb = &body->limbs[l];
        const marrow_curve *curve = &limb->curve;
        bool drops = curve->points[0].y - curve->points[LAST].y >= least_drop * curve->length;
        if (limb->parent >= 0 || !limb->side || !drops || !reaches_floor(shape, limb, tolerance) ||
            limb->width > T(leg_flat, 2.0f) * limb->girth)
            continue;
        layout->kinds[l] = MARROW_LIMB_LEG;
        layout->leg_count += body->mirrored ? 2 : 1;
    }
}

/* The narrowest place between two wider ones, before `limit`; or 0 if there is none. */
static float find_neck(const marrow_curve *trunk, float limit)
{
    float head_radius = 0, best = 0, narrowest = T(neck_pinch, 0.9f);
    for (int i = 0; marrow_curve_place(i) < limit; i++) {
        head_radius = float_max(head_radius, trunk->radii[i]);
        float body_radius = 0;
        for (int k = i; k <= LAST; k++)
            body_radius = float_max(body_radius, trunk->radii[k]);
        float ratio = trunk->radii[i] / float_min(head_radius, body_radius);
        if (ratio < narrowest) {
            narrowest = ratio;
            best = marrow_curve_place(i);
        }
    }
    return best;
}

static float centre_of_mass(const marrow_curve *trunk)
{
    float mass = 0, moment = 0;
    for (int i = 0; i <= LAST; i++) {
        mass += trunk->radii[i] * trunk->radii[i];
        moment += trunk->radii[i] * trunk->radii[i] * marrow_curve_place(i);
    }
    return moment / mass;
}

static void place_pelvis(const marrow_body *body, marrow_layout *layout)
{
    const marrow_curve *trunk = &body->trunk;
    layout->pelvis = 0;
    for (int l = 0; l < body->limb_count; l++) {
        if (layout->kinds[l] == MARROW_LIMB_LEG)
            layout->pelvis = float_max(layout->pelvis, body->limbs[l].place);
    }
    if (!layout->leg_count)
        layout->pelvis = centre_of_mass(trunk);
    vec3 spine = vec3_sub(trunk->points[0],
                          marrow_curve_point(trunk, layout->leg_count ? layout->pelvis : 1));
    layout->upright = spine.y > T(upright, 1.3f) * fabsf(spine.z) && layout->leg_count <= 2;
    if (!layout->leg_count && layout->upright)
        layout->pelvis = float_lerp(layout->pelvis, 1, T(legless_pelvis, 0.5f));
}

static marrow_limb_kind kind_of(const marrow_body *body, const marrow_layout *layout,
                                const marrow_limb *limb, float neck)
{
    const marrow_curve *trunk = &body->trunk, *curve = &limb->curve;
    vec3 direction = vec3_normalize(vec3_sub(curve->points[LAST], curve->points[0]));
    if (limb->parent >= 0)
        return MARROW_LIMB_BRANCH;
    if (limb->place < neck || (limb->place * trunk->length < trunk->radii[0] && direction.y > 0.5f))
        return MARROW_LIMB_EAR;
    if (limb->place >= layout->pelvis - 0.1f && direction.z < -0.5f && fabsf(direction.x) < 0.6f &&
        layout->leg_count)
        return MARROW_LIMB_TAIL;
    if (is_flat(limb))
        return limb->side && curve->length > T(wing_length, 0.22f) ? MARROW_LIMB_WING
                                                                   : MARROW_LIMB_FIN;
    return limb->side ? MARROW_LIMB_ARM : MARROW_LIMB_OTHER;
}

/* The chest carries the longest arms or wings, or else the front legs. */
static void place_chest(const marrow_body *body, marrow_layout *layout)
{
    float longest = 0, front_legs = layout->pelvis;
    layout->chest = T(default_chest, 0.6f) * layout->pelvis;
    for (int l = 0; l < body->limb_count; l++) {
        const marrow_limb *limb = &body->limbs[l];
        marrow_limb_kind kind = layout->kinds[l];
        if (kind == MARROW_LIMB_LEG)
            front_legs = float_min(front_legs, limb->place);
        if ((kind == MARROW_LIMB_ARM || kind == MARROW_LIMB_WING) && limb->place < layout->pelvis &&
            limb->curve.length > longest) {
            longest = limb->curve.length;
            layout->chest = limb->place;
        }
    }
    bool on_all_fours = layout->leg_count > 2 && front_legs < layout->pelvis;
    if (on_all_fours)
        layout->chest = front_legs;
    layout->has_shoulders = on_all_fours || longest > 0;
}

/* The head turns at the base of the skull: where its ball ends, or at the neck if that is nearer.
 */
static void place_head(const marrow_curve *trunk, float neck, marrow_layout *layout)
{
    float limit = neck > 0 ? neck : layout->chest, highest = -FLT_MAX, skull = 0;
    for (int i = 0; marrow_curve_place(i) <= limit && i <= LAST; i++) {
        float score =
            trunk->radii[i] - T(skull_slope, 0.25f) * marrow_curve_place(i) * trunk->length;
        if (score > highest) {
            highest = score;
            skull = marrow_curve_place(i);
        }
    }
    float depth = (layout->upright ? T(skull_upright, 0.8f) : T(skull_level, 0.2f)) *
                  marrow_curve_radius(trunk, skull);
    layout->head = float_min(skull + depth / (trunk->length + 1e-6f),
                             float_min(limit, T(head_most, 0.9f) * layout->chest));
}

void marrow_layout_read(const marrow_shape *shape, const marrow_body *body, marrow_layout *layout)
{
    *layout = (marrow_layout){0};
    find_legs(shape, body, T(floor, 0.1f), -1, layout);
    if (!layout->leg_count) /* A tail or a wing may hang lower than the feet. */
        find_legs(shape, body, 0.3f, 0.6f, layout);
    place_pelvis(body, layout);
    float neck = find_neck(&body->trunk, T(neck_limit, 0.8f) * layout->pelvis);
    for (int l = 0; l < body->limb_count; l++) {
        if (layout->kinds[l] != MARROW_LIMB_LEG)
            layout->kinds[l] = kind_of(body, layout, &body->limbs[l], neck);
    }
    place_chest(body, layout);
    place_head(&body->trunk, neck, layout);
}
