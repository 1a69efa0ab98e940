/* Bone heat on the hand alone. It needs no volume, whose cells are as thick as a finger. */
#include "details/fingers.h"

#include "core/text.h"
#include "skin/blend.h"
#include "skin/heat.h"
#include "skin/rigid.h"

#define FAINTEST 0.04f      /* Of a vertex's strongest weight. */
#define BEHIND_SURFACE 2.5f /* How much farther a bone counts when skin hides it. */

/* The hand's joint, and then those below it that move something. */
typedef struct hand_rig {
    int *joints;
    marrow_bones bones;
} hand_rig;

static bool is_tip(const marrow_skeleton *skeleton, int joint)
{
    return marrow_joint_is_leaf(skeleton, joint) &&
           marrow_text_ends_with_fold(skeleton->names[joint], "_end");
}

void marrow_hand_claim(const marrow_hand *hand, const marrow_skeleton *skeleton, bool *claimed)
{
    /* Bones that the patch does not reach, such as those of a whip, are left to the engine. */
    box3 bounds = marrow_mesh_bounds(&hand->patch.mesh);
    bool within = hand->face_count > 0, has_fingers = false;
    for (int j = hand->arm.hand + 1; j < skeleton->joint_count; j++) {
        if (!marrow_joint_is_within(skeleton, j, hand->arm.hand))
            continue;
        vec3 joint = skeleton->positions[j];
        within &= vec3_distance(joint, vec3_min(vec3_max(joint, bounds.low), bounds.high)) <
                  0.3f * hand->extent;
        has_fingers |= skeleton->labels[j].role == MARROW_ROLE_FINGER;
    }
    for (int j = hand->arm.hand + 1; within && has_fingers && j < skeleton->joint_count; j++)
        claimed[j] |= marrow_joint_is_within(skeleton, j, hand->arm.hand);
}

static marrow_status find_bones(marrow_arena *arena, const marrow_skeleton *skeleton, int hand,
                                hand_rig *rig)
{
    const vec3 *joints = skeleton->positions;
    marrow_bones *bones = &rig->bones;
    *bones = (marrow_bones){0};
    MARROW_ALLOCATE(arena, rig->joints, skeleton->joint_count);
    MARROW_ALLOCATE(arena, bones->starts, skeleton->joint_count + 1);
    MARROW_ALLOCATE(arena, bones->bones, 2 * skeleton->joint_count);
    int count = 0;
    for (int j = hand; j < skeleton->joint_count; j++) {
        if (j > hand && (!marrow_joint_is_within(skeleton, j, hand) || is_tip(skeleton, j)))
            continue;
        for (int child = j + 1; child < skeleton->joint_count; child++) {
            if (skeleton->parents[child] == j)
                bones->bones[count++] = (marrow_bone){joints[j], joints[child]};
        }
        if (count == bones->starts[bones->joint_count])
            bones->bones[count++] =
                (marrow_bone){joints[j], vec3_lerp(joints[skeleton->parents[j]], joints[j], 1.8f)};
        rig->joints[bones->joint_count++] = j;
        bones->starts[bones->joint_count] = count;
    }
    return MARROW_OK;
}

static int nearest_in_reach(const marrow_reach *reach, int vertex)
{
    int best = 0;
    for (int j = 1; j < reach->joint_count; j++)
        best = marrow_reach_of(reach, j)[vertex] < marrow_reach_of(reach, best)[vertex] ? j : best;
    return best;
}

static void measure_vertex(const marrow_surface *surface, const marrow_hand *hand,
                           const marrow_bones *bones, marrow_reach *reach, int vertex)
{
    int source = hand->sources[vertex], tried = -1;
    vec3 point = hand->patch.mesh.positions[vertex];
    for (int j = 0; j < bones->joint_count; j++) {
        vec3 out = vec3_sub(point, marrow_bones_closest(bones, j, point));
        float facing = vec3_dot(vec3_normalize(out), surface->normals[source]);
        marrow_reach_of(reach, j)[vertex] = vec3_length(out) / marrow_squareness(facing);
    }
    /* The nearest bone may be in the next finger. Rays are slow, so only the winners get one. */
    for (int round = 0; round < 2 && nearest_in_reach(reach, vertex) != tried; round++) {
        tried = nearest_in_reach(reach, vertex);
        vec3 bone = marrow_bones_closest(bones, tried, point);
        if (vec3_dot(vec3_normalize(vec3_sub(point, bone)), surface->normals[source]) < 0.7f &&
            marrow_bvh_first_hit(&surface->shape->bvh, bone, vec3_lerp(bone, point, 0.9f),
                                 marrow_only_part(surface->shape->parts[source])) < 1)
            marrow_reach_of(reach, tried)[vertex] *= BEHIND_SURFACE;
    }
    reach->nearest[vertex] = marrow_reach_of(reach, nearest_in_reach(reach, vertex))[vertex];
}

static void store_heat(const hand_rig *rig, const marrow_reach *reach, const float *heat,
                       int vertex, marrow_skin *skin, int source)
{
    size_t stride = (size_t)reach->vertex_count;
    float strongest = 0, fingers = 0, total = 0;
    marrow_mixture mixture = {0};
    for (int j = 0; j < reach->joint_count; j++)
        strongest = float_max(strongest, heat[j * stride + (size_t)vertex]);
    for (int j = 0; j < reach->joint_count; j++) {
        float weight = float_max(heat[j * stride + (size_t)vertex] - FAINTEST * strongest, 0);
        total += weight;
        if (j > 0 && weight > 0) {
            fingers += weight;
            marrow_mixture_add(&mixture, rig->joints[j], weight);
        }
    }
    marrow_mixture_store(&mixture, fingers > 0 ? fingers / total : 0, skin, source);
}

static marrow_status weigh_fingers(marrow_context *context, marrow_arena *arena,
                                   const marrow_surface *surface, const marrow_hand *hand,
                                   const hand_rig *rig, marrow_skin *skin)
{
    marrow_mesh faces = hand->patch.mesh;
    marrow_reach reach = {.vertex_count = faces.vertex_count,
                          .joint_count = rig->bones.joint_count};
    float *heat;
    faces.triangle_count = hand->face_count;
    MARROW_ALLOCATE(arena, reach.distances, (size_t)reach.vertex_count * (size_t)reach.joint_count);
    MARROW_ALLOCATE(arena, reach.nearest, reach.vertex_count);
    for (int v = 0; v < faces.vertex_count; v++)
        measure_vertex(surface, hand, &rig->bones, &reach, v);
    MARROW_TRY(marrow_heat_diffuse(context, arena, &faces, &reach, &heat));
    for (int v = 0; v < faces.vertex_count; v++) {
        if (hand->distances[v] > 0)
            store_heat(rig, &reach, heat, v, skin, hand->sources[v]);
    }
    return MARROW_OK;
}

/* Long claws are no sword, if they have bones. */
static bool bones_fill_patch(const marrow_hand *hand, const marrow_bones *bones)
{
    float farthest = 0;
    for (int v = 0; v < hand->patch.mesh.vertex_count; v++) {
        vec3 point = hand->patch.mesh.positions[v];
        float least = FLT_MAX;
        for (int j = 0; j < bones->joint_count; j++)
            least = float_min(least, vec3_distance(point, marrow_bones_closest(bones, j, point)));
        farthest = float_max(farthest, hand->distances[v] > 0 ? least : 0);
    }
    return farthest < 0.3f * hand->extent;
}

/* Past the wrist's own blend, which is over at `end` along the surface, all is the hand's. */
static void bind_beyond_wrist(const marrow_hand *hand, float start, float end, marrow_skin *skin)
{
    marrow_mixture mixture = {0};
    marrow_mixture_add(&mixture, hand->arm.hand, 1);
    for (int v = 0; v < hand->patch.mesh.vertex_count; v++)
        marrow_mixture_store(&mixture, marrow_ramp(hand->distances[v], start, end), skin,
                             hand->sources[v]);
}

marrow_status marrow_hand_weigh(marrow_context *context, marrow_arena *scratch,
                                const marrow_surface *surface, const marrow_skeleton *skeleton,
                                const marrow_hand *hand, const bool *claimed, marrow_skin *skin)
{
    const marrow_arm *arm = &hand->arm;
    hand_rig rig;
    MARROW_TRY(find_bones(scratch, skeleton, arm->hand, &rig));
    bool has_fingers = rig.bones.joint_count > 1;
    for (int i = 1; i < rig.bones.joint_count; i++) {
        marrow_role role = skeleton->labels[rig.joints[i]].role;
        if (role != MARROW_ROLE_FINGER && role != MARROW_ROLE_HELPER)
            return MARROW_OK; /* What it holds may have joints of its own. */
    }
    for (int v = 0; v < skin->vertex_count; v++) {
        if (hand->holds[surface->shape->parts[v]])
            marrow_skin_bind(skin, v, arm->hand);
    }
    if (hand->is_fused_to_prop && !bones_fill_patch(hand, &rig.bones)) {
        bind_beyond_wrist(hand, -1.5f * arm->radius, 0, skin);
        return MARROW_OK;
    }
    if (has_fingers && !claimed[rig.joints[1]])
        return MARROW_OK;
    float wrist = vec3_dot(vec3_sub(arm->wrist, arm->cut), arm->axis);
    bind_beyond_wrist(hand, wrist + 0.5f * arm->radius, wrist + 2.5f * arm->radius, skin);
    return has_fingers ? weigh_fingers(context, scratch, surface, hand, &rig, skin) : MARROW_OK;
}
