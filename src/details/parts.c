/* Which joint moves each loose part of a machine, and which parts of a creature are armour. */
#include "details/machine.h"

#include "skin/blend.h"
#include "skin/bones.h"
#include "skin/rigid.h"

#include <string.h>

enum {
    PROBES = 24
};

#define SEAT_REACH 0.03f
#define LEAST_CLAIM 0.04f
#define LARGEST_PLATE 0.25f

static bool surrounds_bone(const marrow_surface *surface, const marrow_skeleton *skeleton, int part,
                           int end, float along)
{
    vec3 head = skeleton->positions[skeleton->parents[end]], tail = skeleton->positions[end];
    return marrow_part_surrounds(surface, part, vec3_lerp(head, tail, along),
                                 vec3_normalize(vec3_sub(tail, head)), 0.3f);
}

/* The far end of the lower bone, if `joint` is an elbow or a knee; else -1. */
static int end_of_bend(const marrow_skeleton *skeleton, int joint)
{
    marrow_role role = skeleton->labels[joint].role;
    for (int j = joint + 1; (role == MARROW_ROLE_FOREARM || role == MARROW_ROLE_SHIN) &&
                            skeleton->parents[joint] >= 0 && j < skeleton->joint_count;
         j++) {
        marrow_role next = skeleton->labels[j].role;
        if (skeleton->parents[j] == joint && (marrow_role_is_arm(next) || marrow_role_is_leg(next)))
            return j;
    }
    return -1;
}

static bool spans_bend(const marrow_surface *surface, const marrow_skeleton *skeleton, int part,
                       int joint)
{
    int end = end_of_bend(skeleton, joint);
    return end >= 0 && surrounds_bone(surface, skeleton, part, joint, 0.5f) &&
           surrounds_bone(surface, skeleton, part, end, 0.5f);
}

/* A sleeve or a trouser leg is open, or is one with the other; a strut is closed, and one-sided. */
static bool is_strut(const marrow_surface *surface, int number, vec3 point, vec3 axis)
{
    const marrow_loose_part *part = &surface->parts[number];
    float limit = part->size;
    marrow_part_filter own = marrow_only_part(number);
    return part->bounds.low.x * part->bounds.high.x > 0 &&
           marrow_part_surrounds(surface, number, point, axis, 0.3f) &&
           (marrow_ray_length(surface->shape, point, axis, limit, own) < limit ||
            marrow_ray_length(surface->shape, point, vec3_scale(axis, -1), limit, own) < limit);
}

/* The largest part that is a strut on the bone that ends at a joint, or -1. */
static int find_strut(const marrow_surface *surface, const marrow_skeleton *skeleton, int end)
{
    vec3 head = skeleton->positions[skeleton->parents[end]], tail = skeleton->positions[end];
    vec3 axis = vec3_normalize(vec3_sub(tail, head));
    for (int p = 0; p < surface->shape->part_count; p++) {
        for (int i = 0; i < 3; i++) {
            if (is_strut(surface, p, vec3_lerp(head, tail, 0.35f + 0.15f * (float)i), axis))
                return p;
        }
    }
    return -1;
}

bool marrow_is_jointed(const marrow_surface *surface, const marrow_skeleton *skeleton)
{
    int bends = 0, hinges = 0, count = surface->shape->part_count;
    if (skeleton->plan == MARROW_BODY_MECH)
        return count > 1;
    for (int j = 0; count >= 8 && j < skeleton->joint_count; j++) {
        int end = end_of_bend(skeleton, j);
        if (end < 0)
            continue;
        for (int p = 0; p < count; p++) {
            if (spans_bend(surface, skeleton, p, j))
                return false;
        }
        bends++;
        int upper = find_strut(surface, skeleton, j), lower = find_strut(surface, skeleton, end);
        hinges += upper >= 0 && lower >= 0 && upper != lower;
    }
    return bends >= 2 && 4 * hinges >= 3 * bends;
}

static vec3 probe_of(const marrow_mesh *mesh, const marrow_loose_part *part, int number, int count)
{
    return mesh->positions[part->vertices[(int64_t)number * part->vertex_count / count]];
}

typedef struct assigner {
    const marrow_surface *surface;
    const marrow_skeleton *skeleton;
    marrow_bones bones;
    float *votes; /* Per joint. */
} assigner;

/* Such a part is no limb's. */
static bool lies_in_middle(const marrow_loose_part *part)
{
    return fabsf(part->centre.x) < 0.1f * box3_size(part->bounds).x;
}

/* Each piece of the surface votes for its nearest bone. */
static int elect(const assigner *a, const marrow_loose_part *part)
{
    const marrow_skeleton *skeleton = a->skeleton;
    bool is_central = lies_in_middle(part);
    int best = 0, stride = 1 + part->vertex_count / 256;
    memset(a->votes, 0, (size_t)skeleton->joint_count * sizeof *a->votes);
    for (int i = 0; i < part->vertex_count; i += stride) {
        int v = part->vertices[i], nearest = 0;
        vec3 point = vec3_lerp(a->surface->shape->mesh.positions[v], part->centre, 0.3f);
        float least = FLT_MAX;
        for (int j = 0; j < skeleton->joint_count; j++) {
            if (a->bones.starts[j] == a->bones.starts[j + 1] ||
                (is_central && skeleton->labels[j].side != MARROW_SIDE_CENTRE))
                continue;
            float square = vec3_distance_squared(point, marrow_bones_closest(&a->bones, j, point));
            nearest = square < least ? j : nearest;
            least = float_min(least, square);
        }
        a->votes[nearest] += a->surface->areas[v];
        best = a->votes[nearest] > a->votes[best] ? nearest : best;
    }
    return best;
}

/* The larger part that most of this one lies on, or -1. */
static int find_seat(const marrow_surface *surface, int number)
{
    const marrow_shape *shape = surface->shape;
    const marrow_loose_part *part = &surface->parts[number];
    int count = int_min(part->vertex_count, PROBES), seats[PROBES], best = -1;
    float nearness[PROBES], most = 0;
    for (int i = 0; i < count; i++) {
        marrow_surface_point seat =
            marrow_bvh_closest(&shape->bvh, probe_of(&shape->mesh, part, i, count), SEAT_REACH,
                               (marrow_part_filter){MARROW_LOWER_PARTS, number});
        seats[i] = seat.triangle < 0 ? -1 : marrow_part_of_triangle(shape, seat.triangle);
        nearness[i] = seat.triangle < 0 ? 0 : 1 / (seat.distance + 0.003f);
        float sum = 0;
        for (int k = 0; k <= i; k++)
            sum += seats[k] == seats[i] ? nearness[k] : 0;
        best = sum > most ? seats[i] : best;
        most = float_max(most, sum);
    }
    return best;
}

/* A creature's skull, spine and pelvis may be one part. On one joint, it would leave its limbs. */
static bool joins_head_and_hips(const assigner *a, const marrow_loose_part *part)
{
    int head = marrow_joint_with_role(a->skeleton, MARROW_ROLE_HEAD, 0);
    int hips = marrow_joint_with_role(a->skeleton, MARROW_ROLE_HIPS, 0);
    return a->skeleton->plan != MARROW_BODY_MECH && head >= 0 && hips >= 0 &&
           float_min(a->votes[head], a->votes[hips]) > LEAST_CLAIM * part->area;
}

static bool has_to_bend(const marrow_surface *surface, const marrow_skeleton *skeleton, int part)
{
    for (int j = 0; j < skeleton->joint_count; j++) {
        if (spans_bend(surface, skeleton, part, j))
            return true;
    }
    return false;
}

/* Leaves the part's area that each joint has in `sums`, and returns the joint with most. */
static int tally(const marrow_surface *surface, const marrow_loose_part *part,
                 const marrow_skin *skin, float *sums, int joint_count)
{
    int best = 0;
    memset(sums, 0, (size_t)joint_count * sizeof *sums);
    for (int i = 0; i < part->vertex_count; i++)
        marrow_blend_vertex(skin, part->vertices[i], surface->areas[part->vertices[i]], sums);
    for (int j = 1; j < joint_count; j++)
        best = sums[j] > sums[best] ? j : best;
    return best;
}

/* A skull lies on the neck's short bones as much as on its own. */
static int head_if_above_neck(const marrow_skeleton *skeleton, const marrow_loose_part *part,
                              int joint)
{
    int head = marrow_joint_with_role(skeleton, MARROW_ROLE_HEAD, 0);
    if (head < 0 || skeleton->labels[joint].role != MARROW_ROLE_NECK)
        return joint;
    vec3 base = skeleton->positions[head],
         up = vec3_normalize(vec3_sub(base, skeleton->positions[0]));
    return vec3_dot(vec3_sub(part->centre, base), up) > 0 ? head : joint;
}

marrow_status marrow_parts_assign(marrow_arena *scratch, const marrow_surface *surface,
                                  const marrow_skeleton *skeleton, const marrow_skin *skin,
                                  int *owners)
{
    assigner a = {.surface = surface, .skeleton = skeleton};
    bool *is_preset;
    MARROW_TRY(marrow_bones_find(scratch, surface->shape, skeleton, &a.bones));
    MARROW_ALLOCATE(scratch, a.votes, skeleton->joint_count);
    MARROW_ALLOCATE(scratch, is_preset, surface->shape->part_count);
    /* Larger parts come first, so a rivet follows a plate that follows the hull. */
    for (int p = 0; p < surface->shape->part_count; p++) {
        const marrow_loose_part *part = &surface->parts[p];
        is_preset[p] = owners[p] >= 0;
        if (is_preset[p])
            continue;
        int joint =
            skin ? tally(surface, part, skin, a.votes, skeleton->joint_count) : elect(&a, part);
        if (a.votes[joint] < 0.8f * part->area &&
            (joins_head_and_hips(&a, part) || has_to_bend(surface, skeleton, p)))
            continue;
        while (lies_in_middle(part) && skeleton->labels[joint].side &&
               skeleton->parents[joint] >= 0)
            joint = skeleton->parents[joint];
        owners[p] = head_if_above_neck(skeleton, part, joint);
        if (a.bones.starts[joint] < a.bones.starts[joint + 1] &&
            vec3_distance(part->centre, marrow_bones_closest(&a.bones, joint, part->centre)) <
                0.4f * part->size)
            continue;
        int seat = find_seat(surface, p);
        if (seat >= 0 && owners[seat] >= 0 && !is_preset[seat])
            owners[p] = owners[seat];
    }
    return MARROW_OK;
}

/* It lies over other skin, on one side of its bone. What goes round one is a sleeve or a belt. */
static bool is_plate(const marrow_surface *surface, const marrow_skeleton *skeleton, int number)
{
    const marrow_shape *shape = surface->shape;
    const marrow_loose_part *part = &surface->parts[number];
    int count = int_min(part->vertex_count, PROBES), covering = 0;
    for (int j = 1; j < skeleton->joint_count; j++) {
        int parent = skeleton->parents[j];
        if (parent >= 0 && surrounds_bone(surface, skeleton, number, j,
                                          segment_fraction(skeleton->positions[parent],
                                                           skeleton->positions[j], part->centre)))
            return false;
    }
    for (int i = 0; i < count; i++)
        covering += marrow_bvh_closest(&shape->bvh, probe_of(&shape->mesh, part, i, count),
                                       SEAT_REACH, (marrow_part_filter){MARROW_LOWER_PARTS, number})
                        .triangle >= 0;
    return 4 * covering >= 3 * count;
}

/* Cloth and hair cards have a rim, where a plate has an underside. */
static bool is_closed(const marrow_loose_part *part)
{
    return part->triangle_count >= 2 * part->vertex_count - 4;
}

marrow_status marrow_plates_stiffen(marrow_arena *scratch, const marrow_surface *surface,
                                    const marrow_skeleton *skeleton, marrow_skin *skin)
{
    float *sums;
    MARROW_ALLOCATE(scratch, sums, skeleton->joint_count);
    for (int p = 1; p < surface->shape->part_count; p++) {
        const marrow_loose_part *part = &surface->parts[p];
        if (part->size > LARGEST_PLATE || part->size < 0.05f || !is_closed(part))
            continue;
        int best = tally(surface, part, skin, sums, skeleton->joint_count);
        marrow_role role = skeleton->labels[best].role;
        bool is_worn = (role >= MARROW_ROLE_HIPS && role <= MARROW_ROLE_CHEST) ||
                       marrow_role_is_arm(role) || marrow_role_is_leg(role);
        if (!is_worn || sums[best] > 0.999f * part->area || sums[best] < 0.3f * part->area ||
            !is_plate(surface, skeleton, p))
            continue;
        for (int i = 0; i < part->vertex_count; i++)
            marrow_skin_bind(skin, part->vertices[i], best);
    }
    return MARROW_OK;
}
