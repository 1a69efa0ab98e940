#include "anatomy/springs.h"

#include "anatomy/colliders.h"

#define MOST_SAG 0.04f /* Radians by which gravity may bend a bone at rest. */

/* In VRM's model, a bone that is carried along at speed v trails by an angle whose tangent is
 * v x drag / (stiffness + gravity). So both are given in body sizes per second. */
typedef struct fabric {
    float stiffness; /* At the root of a slender chain. */
    float gravity;
    float damping; /* 1 would just not overshoot. */
} fabric;

static fabric fabric_of(marrow_role role)
{
    switch (role) {
    case MARROW_ROLE_HAIR:
        return (fabric){0.7f, 0.15f, 0.5f};
    case MARROW_ROLE_SKIRT:
        return (fabric){2.2f, 0.15f, 0.42f}; /* Any softer, and a walk blows it between the legs. */
    case MARROW_ROLE_CAPE:
        return (fabric){0.45f, 0.25f, 0.65f};
    case MARROW_ROLE_EAR:
        return (fabric){0.9f, 0.05f, 0.4f};
    default:
        return (fabric){0.9f, 0.05f, 0.55f};
    }
}

typedef struct prediction {
    marrow_arena *arena;
    const marrow_skeleton *skeleton;
    const marrow_joint_label *labels;
    marrow_flesh flesh;
    bool *is_free; /* By joint: it swings, and is in no chain yet. */
    int *heights;  /* By joint: the most joints in a line below it. */
    vec3 down;
    float size;
} prediction;

bool marrow_role_swings(marrow_role role, marrow_body_plan plan)
{
    if (role == MARROW_ROLE_TAIL &&
        (plan == MARROW_BODY_FISH || plan == MARROW_BODY_SERPENT || plan == MARROW_BODY_MECH))
        return false;
    return marrow_role_bone_type(role) == MARROW_BONE_SPRING;
}

/* A joint that carries a limb, a head or a spring that is there already does not swing. */
static marrow_status find_free_joints(prediction *p, const marrow_springs *present, bool *any)
{
    const marrow_skeleton *skeleton = p->skeleton;
    bool *carries;
    MARROW_ALLOCATE(p->arena, carries, skeleton->joint_count);
    MARROW_ALLOCATE(p->arena, p->is_free, skeleton->joint_count);
    MARROW_ALLOCATE(p->arena, p->heights, skeleton->joint_count);
    for (int s = 0; s < present->count; s++) {
        for (int b = 0; b < present->items[s].bone_count; b++)
            carries[present->items[s].bones[b].joint] = true;
    }
    for (int j = skeleton->joint_count - 1; j >= 0; j--) {
        marrow_role role = p->labels[j].role;
        int parent = skeleton->parents[j];
        if (parent < 0)
            continue;
        carries[j] |= role == MARROW_ROLE_HEAD || marrow_role_bone_type(role) == MARROW_BONE_IK;
        carries[parent] |= carries[j];
        p->heights[parent] = int_max(p->heights[parent], p->heights[j] + 1);
        p->is_free[j] = !carries[j] && marrow_role_swings(role, skeleton->plan);
    }
    /* Nor does the joint that marks where such a spring ends. */
    for (int s = 0; s < present->count; s++) {
        int last = present->items[s].bones[present->items[s].bone_count - 1].joint;
        for (int j = last + 1; j < skeleton->joint_count; j++)
            p->is_free[j] &= skeleton->parents[j] != last;
    }
    for (int j = 0; j < skeleton->joint_count; j++)
        *any |= p->is_free[j];
    return MARROW_OK;
}

/* The child that carries the chain on or marks its end, or -1. */
static int next_in_chain(const prediction *p, int joint)
{
    int best = -1;
    for (int j = joint + 1; j < p->skeleton->joint_count; j++) {
        if (p->skeleton->parents[j] == joint &&
            (p->is_free[j] || p->labels[j].role == MARROW_ROLE_TIP) &&
            (best < 0 || p->heights[j] > p->heights[best]))
            best = j;
    }
    return best;
}

/* Where the surface that a last bone moves ends. With none, where the bone starts. */
static vec3 far_end(const prediction *p, int joint)
{
    vec3 head = p->skeleton->positions[joint];
    if (!marrow_flesh_count(&p->flesh, joint))
        return head;
    /* Flesh that surrounds the joint says little of a direction, so the bone before has a say. */
    vec3 before = vec3_sub(head, p->skeleton->positions[p->skeleton->parents[joint]]);
    vec3 towards = vec3_sub(marrow_flesh_centre(&p->flesh, joint), head);
    float spread = marrow_flesh_radius(&p->flesh, joint, head, head, 0.5f);
    vec3 along = vec3_normalize(vec3_add_scaled(towards, vec3_normalize(before), 0.15f * spread));
    return vec3_add_scaled(
        head, along, float_max(marrow_flesh_extent(&p->flesh, joint, head, along, 0.95f), spread));
}

static float length_of(const prediction *p, const marrow_spring_bone *bone)
{
    return vec3_distance(p->skeleton->positions[bone->joint], bone->tail);
}

/* Leaves it with no bones if they would move nothing. */
static marrow_status trace_chain(prediction *p, int joint, marrow_spring *spring)
{
    int moved = 0;
    *spring = (marrow_spring){.name = p->skeleton->names[joint], .centre = -1};
    for (int next; joint >= 0 && p->is_free[joint]; joint = next) {
        next = next_in_chain(p, joint);
        p->is_free[joint] = false;
        marrow_spring_bone bone = {.joint = joint, .down = p->down};
        bone.tail = next >= 0 ? p->skeleton->positions[next] : far_end(p, joint);
        if (!(length_of(p, &bone) > 1e-3f * p->size))
            break;
        if (marrow_flesh_count(&p->flesh, joint))
            bone.radius = marrow_flesh_radius(&p->flesh, joint, p->skeleton->positions[joint],
                                              bone.tail, 0.8f);
        moved += marrow_flesh_count(&p->flesh, joint);
        MARROW_RESERVE(p->arena, spring->bones, spring->bone_count + 1);
        spring->bones[spring->bone_count++] = bone;
    }
    spring->bone_count = moved ? spring->bone_count : 0;
    return MARROW_OK;
}

static void tune(const prediction *p, marrow_spring *spring)
{
    marrow_role role = p->labels[spring->bones[0].joint].role;
    fabric kind = fabric_of(role);
    bool is_sheet = role == MARROW_ROLE_SKIRT || role == MARROW_ROLE_CAPE;
    float whole = 0, covered = 0;
    for (int b = 0; b < spring->bone_count; b++)
        whole += length_of(p, &spring->bones[b]);
    for (int b = 0; b < spring->bone_count; b++) {
        marrow_spring_bone *bone = &spring->bones[b];
        float length = length_of(p, bone);
        /* What is thick bends less, whether for its length or for the body: a dinosaur's tail. */
        float stoutness = is_sheet ? 0 : 3 * bone->radius / whole + 15 * bone->radius / p->size;
        bone->stiffness = p->size * kind.stiffness * float_lerp(1, 0.6f, covered / whole) *
                          (0.7f + float_min(stoutness, 3));
        vec3 axis = vec3_normalize(vec3_sub(bone->tail, p->skeleton->positions[bone->joint]));
        float lean = vec3_dot(axis, p->down) > 0 ? vec3_length(vec3_cross(axis, p->down)) : 1;
        bone->gravity =
            float_min(p->size * kind.gravity, MOST_SAG * bone->stiffness / float_max(lean, 1e-3f));
        /* The phase of its own swinging that one step covers. */
        float phase = sqrtf((bone->stiffness + bone->gravity) * MARROW_SPRING_STEP / length);
        bone->drag = float_clamp(1 - expf(-2 * kind.damping * phase), 0.2f, 0.6f);
        covered += length;
    }
}

marrow_status marrow_springs_predict(marrow_arena *arena, const marrow_rig *rig,
                                     const marrow_springs *present, marrow_springs *springs)
{
    prediction p = {.arena = arena,
                    .skeleton = &rig->skeleton,
                    .labels = rig->skeleton.labels,
                    .down = quat_rotate(quat_inverse(rig->skeleton.upright), VEC3(0, -1, 0)),
                    .size = box3_longest_side(marrow_mesh_surface_bounds(&rig->mesh))};
    bool any = false;
    *springs = (marrow_springs){0};
    MARROW_TRY(find_free_joints(&p, present, &any));
    if (!any)
        return MARROW_OK;
    MARROW_TRY(marrow_flesh_sample(arena, rig, &p.flesh));
    MARROW_ALLOCATE(arena, springs->items, rig->skeleton.joint_count);
    for (int j = 0; j < rig->skeleton.joint_count; j++) {
        marrow_spring *spring = &springs->items[springs->count];
        if (!p.is_free[j])
            continue;
        MARROW_TRY(trace_chain(&p, j, spring));
        if (spring->bone_count) {
            tune(&p, spring);
            springs->count++;
        }
    }
    return marrow_colliders_fit(arena, &rig->skeleton, &p.flesh, springs);
}
