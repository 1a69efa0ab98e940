/* The hints that make a part rigid. */
#include "details/draft.h"
#include "guidance/edits.h"
#include "guidance/query.h"
#include "skin/rigid.h"

#define MIRROR_SLACK 0.01f

static int part_at(const marrow_shape *shape, vec3 point, float *distance)
{
    marrow_surface_point hit = marrow_bvh_closest(&shape->bvh, point, FLT_MAX, MARROW_ALL_PARTS);
    *distance = hit.distance;
    return shape->parts[shape->bvh.mesh.triangles[hit.triangle][0]];
}

static bool is_most_of_model(const marrow_shape *shape, int part)
{
    int count = 0;
    for (int i = 0; i < MARROW_FRAME_SAMPLES; i++)
        count += shape->parts[shape->bvh.mesh.triangles[shape->samples[i].triangle][0]] == part;
    return 2 * count > MARROW_FRAME_SAMPLES;
}

static int part_of_point(const marrow_shape *shape, int point)
{
    float distance;
    return shape->point_parts[point] >= 0 ? shape->point_parts[point]
                                          : part_at(shape, shape->points[point], &distance);
}

static marrow_status stiffen(const marrow_editor *editor, const marrow_hint *hint, vec3 head,
                             vec3 tail, int joint, const marrow_mesh *mesh, marrow_skin *skin)
{
    const marrow_shape *shape = editor->shape;
    float distance, radius = hint->radius * shape->from_world.scale;
    int part = part_at(shape, head, &distance);
    if (radius == 0 && is_most_of_model(shape, part))
        return marrow_fail(editor->error, MARROW_BAD_INPUT,
                           "%s: the surface there is joined to the body; mark the part out with "
                           "\"radius\", and \"to\" if it is long",
                           hint->title);
    bool *chosen, any = false;
    MARROW_ALLOCATE(editor->arena, chosen, mesh->vertex_count);
    for (int v = 0; v < mesh->vertex_count; v++) {
        int point = shape->point_of_vertex[v];
        vec3 place = shape->points[point];
        chosen[v] = radius > 0 ? vec3_distance(place, segment_closest(head, tail, place)) <= radius
                               : part_of_point(shape, point) == part;
        any |= chosen[v];
    }
    if (!any)
        return marrow_fail(editor->error, MARROW_BAD_INPUT,
                           "%s: no vertex is within its \"radius\"; widen it", hint->title);
    MARROW_TRY(marrow_skin_make_rigid(editor->arena, mesh, chosen, joint, skin));
    marrow_arena_free(editor->arena, chosen);
    return MARROW_OK;
}

/* A sword in one hand has no twin, however symmetric the rest is. */
static bool has_twin(const marrow_editor *editor, const marrow_hint *hint, vec3 head, vec3 tail)
{
    const marrow_shape *shape = editor->shape;
    float own, image;
    int part = part_at(shape, head, &own), twin = part_at(shape, marrow_mirrored(head), &image);
    bool is_apart = hint->radius > 0
                        ? head.x * tail.x > 0 && float_min(fabsf(head.x), fabsf(tail.x)) >
                                                     hint->radius * shape->from_world.scale
                        : twin != part && !is_most_of_model(shape, twin);
    return is_apart && marrow_editor_mirrors(editor, hint->mirroring, tail) &&
           (hint->mirroring == MARROW_MIRROR_ALWAYS || fabsf(image - own) < MIRROR_SLACK);
}

marrow_status marrow_editor_stiffen(const marrow_editor *editor, const marrow_mesh *mesh,
                                    marrow_skin *skin)
{
    /* Mirror images go first, so that a hint of a part's own has the last word. */
    for (int i = 0; i < 2 * editor->hints->count; i++) {
        const marrow_hint *hint = &editor->hints->items[i % editor->hints->count];
        if (hint->kind != MARROW_HINT_RIGID)
            continue;
        vec3 head = marrow_editor_point(editor, hint->point);
        vec3 tail = marrow_editor_point(editor, hint->end);
        int joint = -1;
        if (marrow_query_is_given(&hint->joint)) {
            joint = marrow_query_find(&hint->joint, editor->skeleton, head);
            if (joint < 0)
                return marrow_query_refuse(hint->title, &hint->joint, editor->skeleton,
                                           editor->error);
        }
        int twin = joint < 0 ? -1 : marrow_joint_twin(editor->skeleton, joint);
        if (i >= editor->hints->count)
            MARROW_TRY(stiffen(editor, hint, head, tail, joint, mesh, skin));
        else if (has_twin(editor, hint, head, tail))
            MARROW_TRY(stiffen(editor, hint, marrow_mirrored(head), marrow_mirrored(tail),
                               twin < 0 ? joint : twin, mesh, skin));
    }
    return MARROW_OK;
}
