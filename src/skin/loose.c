#include "skin/loose.h"

#include "skin/blend.h"

#include <string.h>

#define PROBES 24 /* Vertices of a part that look for its seat. */
#define SEAT_REACH 0.03f
#define SMALL_PART 0.1f /* Across its bounds. */
/* A part that is this much one joint's is all its own: a helmet, or a robot's forearm. */
#define RIGID_SHARE 0.67f

typedef struct part_view {
    int number;
    const int *vertices;
    int vertex_count;
    box3 bounds;
} part_view;

typedef struct settler {
    const marrow_shape *shape;
    const marrow_skeleton *skeleton;
    marrow_skin *skin;
    float *areas; /* Per vertex. */
    float *sums;  /* Per joint. */
} settler;

/* Leaves the part's mean weights in `sums`, and returns the strongest joint. */
static int average_own(const settler *s, const part_view *part)
{
    float total = 0;
    for (int i = 0; i < part->vertex_count; i++)
        total += s->areas[part->vertices[i]];
    for (int i = 0; i < part->vertex_count; i++)
        marrow_blend_vertex(s->skin, part->vertices[i], s->areas[part->vertices[i]] / total,
                            s->sums);
    int strongest = 0;
    for (int j = 1; j < s->skeleton->joint_count; j++)
        strongest = s->sums[j] > s->sums[strongest] ? j : strongest;
    return strongest;
}

/* Replaces `sums` with the weights of the larger parts where this one touches them, if it does. */
static void take_from_seat(const settler *s, const part_view *part)
{
    marrow_surface_point seats[PROBES];
    int count = int_min(part->vertex_count, PROBES);
    float nearest = SEAT_REACH;
    for (int i = 0; i < count; i++) {
        vec3 point =
            s->shape->mesh.positions[part->vertices[(int64_t)i * part->vertex_count / count]];
        seats[i] = marrow_bvh_closest(&s->shape->bvh, point, SEAT_REACH,
                                      (marrow_part_filter){MARROW_LOWER_PARTS, part->number});
        nearest = float_min(nearest, seats[i].distance);
    }
    if (nearest == SEAT_REACH)
        return;
    memset(s->sums, 0, (size_t)s->skeleton->joint_count * sizeof *s->sums);
    for (int i = 0; i < count; i++) {
        float closeness = (nearest + 0.002f) / (seats[i].distance + 0.002f);
        if (seats[i].triangle >= 0)
            marrow_blend_point(&s->shape->mesh, s->skin, seats[i], closeness * closeness, s->sums);
    }
}

static bool holds_bone(const settler *s, const part_view *part, int joint)
{
    vec3 centre = box3_centre(part->bounds), head = s->skeleton->positions[joint];
    float least = vec3_distance(centre, head);
    for (int child = joint + 1; child < s->skeleton->joint_count; child++) {
        if (s->skeleton->parents[child] == joint)
            least = float_min(
                least, vec3_distance(centre,
                                     segment_closest(head, s->skeleton->positions[child], centre)));
    }
    return least < 0.5f * box3_longest_side(part->bounds);
}

static void settle(const settler *s, const part_view *part)
{
    size_t sums_size = (size_t)s->skeleton->joint_count * sizeof *s->sums;
    memset(s->sums, 0, sums_size);
    int strongest = average_own(s, part);
    bool small = vec3_length(box3_size(part->bounds)) < SMALL_PART;
    if (small && !holds_bone(s, part, strongest)) {
        take_from_seat(s, part);
    } else if (s->sums[strongest] > RIGID_SHARE) {
        memset(s->sums, 0, sums_size);
        s->sums[strongest] = 1;
    } else {
        return;
    }
    for (int i = 0; i < part->vertex_count; i++)
        marrow_keep_strongest(s->sums, 1, s->skeleton->joint_count, s->skin, part->vertices[i]);
}

marrow_status marrow_settle_loose_parts(marrow_arena *arena, const marrow_shape *shape,
                                        const marrow_skeleton *skeleton, marrow_skin *skin)
{
    const marrow_mesh *mesh = &shape->mesh;
    settler s = {.shape = shape, .skeleton = skeleton, .skin = skin};
    int *ends, *vertices;
    MARROW_ALLOCATE(arena, s.areas, mesh->vertex_count);
    MARROW_ALLOCATE(arena, s.sums, skeleton->joint_count);
    MARROW_ALLOCATE(arena, ends, shape->part_count + 1);
    MARROW_ALLOCATE(arena, vertices, mesh->vertex_count);
    for (int t = 0; t < mesh->triangle_count; t++) {
        for (int k = 0; k < 3; k++)
            s.areas[mesh->triangles[t][k]] += marrow_mesh_area(mesh, t) + 1e-12f;
    }
    for (int v = 0; v < mesh->vertex_count; v++)
        ends[shape->parts[v] + 1]++;
    for (int part = 0; part < shape->part_count; part++)
        ends[part + 1] += ends[part];
    for (int v = 0; v < mesh->vertex_count; v++)
        vertices[ends[shape->parts[v]]++] = v;

    /* Larger parts come first, so a button follows a belt that follows the body. */
    for (int number = 1; number < shape->part_count; number++) {
        part_view part = {number, vertices + ends[number - 1], ends[number] - ends[number - 1],
                          BOX3_EMPTY};
        for (int i = 0; i < part.vertex_count; i++)
            part.bounds = box3_include(part.bounds, mesh->positions[part.vertices[i]]);
        settle(&s, &part);
    }
    return MARROW_OK;
}
