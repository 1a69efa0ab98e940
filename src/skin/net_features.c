#include "skin/net_features.h"

#include "core/bounds.h"

#include <assert.h>

#define TINY 0.002f
#define UNREACHED_DETOUR 3.0f /* Times the straight distance. */

typedef struct describe_job {
    const marrow_skin_survey *survey;
    const int *vertices;
    marrow_skin_features *features;
} describe_job;

/* One vertex, and every joint's relation to it. */
typedef struct vertex_view {
    const marrow_skin_survey *survey;
    int vertex;
    vec3 position;
    float nearest;
    const marrow_part_survey *part;
    const float *part_heat;
    float heat[MARROW_MAX_JOINTS], distances[MARROW_MAX_JOINTS];
    float children_heat[MARROW_MAX_JOINTS], descendants_heat[MARROW_MAX_JOINTS];
} vertex_view;

/* Like x near 0, and never past 2 in size. */
static float squash(float x)
{
    return x / (1 + fabsf(x) / 2);
}

/* From -2 to 2, and near log(a / b) where they are alike. */
static float compare(float a, float b)
{
    return 2 * (a - b) / (a + b + TINY);
}

static float *put(float *out, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = values[i];
    return out + count;
}

#define PUT(out, ...) put(out, (float[]){__VA_ARGS__}, sizeof(float[]){__VA_ARGS__} / sizeof(float))

static bool has_bones(const marrow_bones *bones, int joint)
{
    return bones->starts[joint] < bones->starts[joint + 1];
}

static void view_vertex(const marrow_skin_survey *survey, int vertex, vertex_view *view)
{
    int part = survey->shape->parts[vertex], count = survey->reach.joint_count;
    view->survey = survey;
    view->vertex = vertex;
    view->position = survey->shape->mesh.positions[vertex];
    view->nearest = survey->reach.nearest[vertex];
    view->part = &survey->parts[part];
    view->part_heat = marrow_part_heat_of(survey, part);
    for (int j = 0; j < count; j++) {
        view->heat[j] = marrow_heat_of(survey, j)[vertex];
        view->children_heat[j] = view->descendants_heat[j] = 0;
        view->distances[j] = marrow_reach_of(&survey->reach, j)[vertex];
        if (view->distances[j] == FLT_MAX && has_bones(&survey->bones, j)) {
            vec3 closest = marrow_bones_closest(&survey->bones, j, view->position);
            view->distances[j] =
                float_max(UNREACHED_DETOUR * vec3_distance(closest, view->position),
                          marrow_reach_limit(view->nearest));
        }
    }
    for (int j = count - 1; j >= 0; j--) {
        int parent = survey->skeleton->parents[j];
        if (parent >= 0) {
            view->children_heat[parent] += view->heat[j];
            view->descendants_heat[parent] += view->heat[j] + view->descendants_heat[j];
        }
    }
}

/* The hot and the near, their parents, and those that may carry the whole part. */
static void choose_candidates(const vertex_view *view, int *joints)
{
    uint16_t chosen[MARROW_SKIN_CANDIDATES] = {0};
    float merits[MARROW_SKIN_CANDIDATES] = {0};
    marrow_skin ranked = {1, MARROW_SKIN_CANDIDATES, chosen, merits};
    for (int j = 0; j < view->survey->reach.joint_count; j++) {
        if (!has_bones(&view->survey->bones, j))
            continue;
        float closeness = (view->nearest + TINY) / (view->distances[j] + TINY);
        marrow_skin_add(&ranked, 0, j,
                        view->heat[j] + 0.2f * closeness * closeness +
                            0.1f * view->children_heat[j] +
                            0.5f * view->part_heat[j] * view->part_heat[j] + 1e-12f);
    }
    for (int k = 0; k < MARROW_SKIN_CANDIDATES; k++)
        joints[k] = merits[k] > 0 ? chosen[k] : -1;
}

static void describe_point(const vertex_view *view, float *out)
{
    const marrow_skin_survey *survey = view->survey;
    const marrow_shape *shape = survey->shape;
    vec3 size = box3_size(view->part->bounds);
    float thinnest = float_min(size.x, float_min(size.y, size.z));
    const float *end =
        PUT(out, compare(view->nearest, 0.05f), compare(vec3_length(size), 0.2f),
            compare(thinnest, vec3_length(size) / 3), compare(vec3_length(size), 3 * view->nearest),
            sqrtf(view->part->share), view->part->purity, shape->parts[view->vertex] == 0,
            compare((float)shape->part_count, 10), survey->parts[0].share, survey->purity,
            compare(float_max(survey->edge_length, 0.012f), 0.03f),
            compare((float)survey->reach.joint_count, 30), 2 * fabsf(view->position.x),
            2 * view->position.y / (box3_size(shape->bounds).y + TINY), 2 * view->position.z,
            compare(box3_size(shape->bounds).y, box3_size(shape->bounds).z));
    assert(end == out + MARROW_SKIN_POINT_FEATURES);
    (void)end;
}

static float *describe_heat(const vertex_view *view, int j, float *out)
{
    const marrow_skin_survey *survey = view->survey;
    int parent = survey->skeleton->parents[j];
    float heat = view->heat[j], distance = view->distances[j];
    return PUT(out, heat, 1, logf(heat + 0.01f) / 2 + 1, view->part_heat[j],
               view->part_heat[j] * view->part->share / (survey->joints[j].share + 1e-6f),
               parent < 0 ? 0 : view->heat[parent],
               parent < 0 ? 0 : view->children_heat[parent] - heat, view->children_heat[j],
               view->descendants_heat[j], (view->nearest + TINY) / (distance + TINY),
               squash((distance - view->nearest) / survey->joints[j].radius),
               compare(distance, survey->joints[j].radius));
}

static float *describe_joint(const vertex_view *view, int j, float *out)
{
    const marrow_skin_survey *survey = view->survey;
    const marrow_joint_survey *joint = &survey->joints[j];
    int parent = survey->skeleton->parents[j];
    vec3 head = survey->skeleton->positions[j];
    return PUT(out, joint->child_count == 0, joint->child_count > 1, parent < 0,
               parent >= 0 && survey->joints[parent].child_count > 1, compare(joint->radius, 0.05f),
               compare(joint->head_depth, joint->radius),
               compare(joint->middle_depth, joint->radius), compare(sqrtf(joint->share), 0.15f),
               sqrtf(joint->subtree_share), squash(20 * fabsf(head.x)) / 2,
               2 * head.y / (box3_size(survey->shape->bounds).y + TINY),
               parent < 0 ? 0 : compare(joint->radius, survey->joints[parent].radius));
}

static marrow_bone closest_bone(const marrow_bones *bones, int joint, vec3 point)
{
    marrow_bone best = bones->bones[bones->starts[joint]];
    float least = FLT_MAX;
    for (int b = bones->starts[joint]; b < bones->starts[joint + 1]; b++) {
        marrow_bone bone = bones->bones[b];
        float distance = vec3_distance(segment_closest(bone.head, bone.tail, point), point);
        if (distance < least) {
            least = distance;
            best = bone;
        }
    }
    return best;
}

static float *describe_place(const vertex_view *view, int j, marrow_bone bone, float *out)
{
    const marrow_joint_survey *joint = &view->survey->joints[j];
    vec3 point = view->position, from_head = vec3_sub(point, bone.head);
    vec3 axis = vec3_normalize(vec3_sub(bone.tail, bone.head));
    vec3 offset = vec3_sub(point, segment_closest(bone.head, bone.tail, point));
    vec3 outwards = vec3_normalize(offset), mitre = vec3_normalize(vec3_add(axis, joint->arrival));
    float length = vec3_distance(bone.head, bone.tail), along = vec3_dot(from_head, axis);
    float across = vec3_length(vec3_cross(from_head, axis)), radius = joint->radius;
    float side = squash(100 * point.x) / 2;
    return PUT(out, squash(2 * along / (length + TINY) - 1), squash(2 * along / radius),
               squash(2 * (length - along) / radius),
               squash(2 * vec3_dot(from_head, mitre) / radius), compare(across, radius),
               compare(vec3_length(from_head), radius), compare(length, radius),
               compare(view->distances[j], vec3_length(offset)),
               fabsf(vec3_dot(view->survey->normals[view->vertex], outwards)),
               vec3_dot(axis, joint->arrival), side * axis.x, axis.y, axis.z, side * outwards.x,
               outwards.y, outwards.z, side * squash(30 * bone.head.x) / 2,
               squash(2 * vec3_dot(from_head, joint->arrival) / radius));
}

/* The same for every vertex of a part, so that the network can move it as one. */
static float *describe_part(const vertex_view *view, int j, float *out)
{
    vec3 centre = box3_centre(view->part->bounds), half = vec3_sub(view->part->bounds.high, centre);
    marrow_bone bone = closest_bone(&view->survey->bones, j, centre);
    vec3 axis = vec3_normalize(vec3_sub(bone.tail, bone.head));
    float size = vec3_length(half) + TINY, length = vec3_distance(bone.head, bone.tail) + TINY;
    float along = vec3_dot(vec3_sub(centre, bone.head), axis);
    float extent = fabsf(axis.x) * half.x + fabsf(axis.y) * half.y + fabsf(axis.z) * half.z;
    return PUT(
        out,
        compare(vec3_distance(centre, segment_closest(bone.head, bone.tail, centre)), size / 2),
        compare(vec3_distance(centre, bone.head), size), squash(2 * along / length - 1),
        squash(2 * (along - extent) / length), squash(2 * (along + extent) / length - 2),
        view->part_heat[j] - view->part->purity);
}

static void describe_pair(const vertex_view *view, int j, float *features)
{
    float *out = describe_heat(view, j, features);
    out = describe_joint(view, j, out);
    out = describe_place(view, j, closest_bone(&view->survey->bones, j, view->position), out);
    out = describe_part(view, j, out);
    assert(out == features + MARROW_SKIN_PAIR_FEATURES);
    (void)out;
}

static void describe_vertices(void *user, int begin, int end, int worker)
{
    (void)worker;
    const describe_job *job = user;
    vertex_view view = {0};
    for (int i = begin; i < end; i++) {
        int *joints = job->features->joints[i];
        view_vertex(job->survey, job->vertices[i], &view);
        choose_candidates(&view, joints);
        describe_point(&view, job->features->points[i]);
        for (int k = 0; k < MARROW_SKIN_CANDIDATES && joints[k] >= 0; k++)
            describe_pair(&view, joints[k], job->features->pairs[i][k]);
    }
}

marrow_status marrow_skin_describe(marrow_context *context, marrow_arena *arena,
                                   const marrow_skin_survey *survey, const int *vertices, int count,
                                   marrow_skin_features *features)
{
    features->count = count;
    MARROW_ALLOCATE(arena, features->joints, count);
    MARROW_ALLOCATE(arena, features->points, count);
    MARROW_ALLOCATE(arena, features->pairs, count);
    marrow_parallel_for(context, count, 128, describe_vertices,
                        &(describe_job){survey, vertices, features});
    return MARROW_OK;
}
