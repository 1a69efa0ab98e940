#include "details/machine.h"

enum {
    MOST_WHEELS = 32
};

#define SMALLEST_WHEEL 0.012f /* Its radius. */
#define WIDEST_WHEEL 1.6f     /* In radii: a ball is none. */
#define CORNERS 1.1f          /* How far beyond the radius those of an octagon lie. */

typedef struct wheel {
    vec3 hub;
    int axle; /* 0 for X, or 2 for Z. */
    float radius, half_width;
} wheel;

static float off_axle(const wheel *w, vec3 point)
{
    return hypotf(point.y - w->hub.y, point.v[2 - w->axle] - w->hub.v[2 - w->axle]);
}

static bool is_within(const marrow_surface *surface, const marrow_loose_part *part, const wheel *w,
                      float overhang)
{
    if (fabsf(box3_centre(part->bounds).v[w->axle] - w->hub.v[w->axle]) +
            box3_size(part->bounds).v[w->axle] / 2 >
        w->half_width + overhang)
        return false;
    for (int i = 0; i < part->vertex_count; i++) {
        if (off_axle(w, surface->shape->mesh.positions[part->vertices[i]]) > CORNERS * w->radius)
            return false;
    }
    return true;
}

static bool turns_with(const marrow_surface *surface, int part, const wheel *w)
{
    return is_within(surface, &surface->parts[part], w, 0.3f * w->radius);
}

static bool is_wheel(const marrow_surface *surface, const marrow_loose_part *part, int axle,
                     wheel *w)
{
    vec3 size = box3_size(part->bounds);
    *w = (wheel){part->centre, axle, (size.y + size.v[2 - axle]) / 4, size.v[axle] / 2};
    w->hub.v[axle] = box3_centre(part->bounds).v[axle];
    /* Two on one axle may be one part. */
    bool is_pair = w->half_width > 2 * w->radius && fabsf(w->hub.v[axle]) < 0.02f;
    return w->radius > SMALLEST_WHEEL && fabsf(size.y - size.v[2 - axle]) < 0.12f * w->radius &&
           (2 * w->half_width < WIDEST_WHEEL * w->radius || is_pair) &&
           part->bounds.low.y - surface->shape->bounds.low.y < 0.15f * w->radius + 0.004f &&
           is_within(surface, part, w, 1e-5f);
}

static int find_wheels(const marrow_surface *surface, wheel *wheels)
{
    int count = 0;
    for (int p = 0; p < surface->shape->part_count && count < MOST_WHEELS; p++) {
        bool is_new = true;
        for (int i = 0; i < count; i++)
            is_new &= !turns_with(surface, p, &wheels[i]);
        count += is_new && (is_wheel(surface, &surface->parts[p], 0, &wheels[count]) ||
                            is_wheel(surface, &surface->parts[p], 2, &wheels[count]));
    }
    return count;
}

/* Something rides on them, and it has no feet. */
static bool rolls(const marrow_surface *surface, const wheel *wheels, int count)
{
    bool carries = false;
    for (int p = 0; count >= 2 && p < surface->shape->part_count; p++) {
        bool turns = false;
        for (int i = 0; i < count; i++)
            turns |= turns_with(surface, p, &wheels[i]);
        float clearance = surface->parts[p].bounds.low.y - surface->shape->bounds.low.y;
        if (!turns && count < 4 && clearance < 0.05f * wheels[0].radius)
            return false;
        carries |= !turns;
    }
    return carries;
}

static void make_vehicle(const marrow_surface *surface, const wheel *wheels, int count,
                         marrow_draft *draft)
{
    vec3 body = VEC3(0, 0, 0);
    for (int i = 0; i < count; i++)
        body = vec3_add_scaled(body, wheels[i].hub, 1 / (float)count);
    body.y = (body.y + box3_centre(surface->shape->bounds).y) / 2;
    const vec3 points[] = {body, vec3_add(body, VEC3(0, 1, 0))};
    draft->skeleton.joint_count = 0;
    draft->skeleton.plan = MARROW_BODY_MECH;
    marrow_draft_add_chain(draft, -1, (marrow_joint_label){.role = MARROW_ROLE_HIPS}, "body",
                           points, 1);
}

static int side_of(const wheel *w)
{
    return fabsf(w->hub.x) < 0.02f ? 0 : w->hub.x > 0 ? 1 : -1;
}

static marrow_status add_wheel(const wheel *wheels, int count, int number, int parent,
                               marrow_draft *draft)
{
    const wheel *w = &wheels[number];
    int rank = 0;
    for (int i = 0; i < count; i++)
        rank += side_of(&wheels[i]) == side_of(w) &&
                (wheels[i].hub.z > w->hub.z || (wheels[i].hub.z == w->hub.z && i < number));
    vec3 points[] = {w->hub, w->hub};
    points[1].v[w->axle] += w->hub.v[w->axle] < -0.02f ? -1 : 1;
    const char *name;
    MARROW_FORMAT(draft->arena, name, "wheel%d%s", rank + 1,
                  side_of(w) > 0 ? "_l"
                  : side_of(w)   ? "_r"
                                 : "");
    marrow_joint_label label = {.role = MARROW_ROLE_MACHINE,
                                .side = (uint8_t)marrow_side_of_sign(side_of(w)),
                                .limb = (uint8_t)rank};
    marrow_draft_add_chain(draft, parent, label, name, points, 1);
    return MARROW_OK;
}

marrow_status marrow_wheels_add(const marrow_surface *surface, bool may_be_vehicle,
                                marrow_draft *draft)
{
    wheel wheels[MOST_WHEELS];
    int count = find_wheels(surface, wheels);
    if (!rolls(surface, wheels, count))
        return MARROW_OK;
    /* A robot on wheels is taller than it is long. */
    vec3 size = box3_size(surface->shape->bounds);
    if (may_be_vehicle && size.y < 1.2f * size.v[2 - wheels[0].axle])
        make_vehicle(surface, wheels, count, draft);
    const marrow_skeleton body = draft->skeleton;
    for (int i = 0; i < count; i++)
        MARROW_TRY(
            add_wheel(wheels, count, i, marrow_joint_nearest(&body, NULL, wheels[i].hub), draft));
    return MARROW_OK;
}

void marrow_wheels_claim(const marrow_surface *surface, const marrow_skeleton *skeleton,
                         bool *claimed, int *owners)
{
    wheel wheels[MOST_WHEELS];
    int count = find_wheels(surface, wheels);
    for (int i = 0; i < count; i++) {
        int j = skeleton->joint_count - 1;
        while (j > 0 &&
               (vec3_distance(skeleton->positions[j], wheels[i].hub) > 0.15f * wheels[i].radius ||
                !marrow_joint_is_leaf(skeleton, j)))
            j--;
        claimed[j] = j > 0;
        for (int p = 0; j > 0 && p < surface->shape->part_count; p++)
            owners[p] = turns_with(surface, p, &wheels[i]) ? j : owners[p];
    }
}
