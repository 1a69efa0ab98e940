/* Verlet integration of each bone's tail, from the root outwards: see the VRMC_springBone 1.0
 * specification, "SpringBone algorithm". */
#include "rig/springs.h"

typedef struct marrow_swing_joint {
    const marrow_spring *spring; /* NULL for a joint that does not swing. */
    const marrow_spring_bone *bone;
    vec3 tail, previous; /* In the space of the spring's centre. */
    similarity given;    /* Its move before this step changed it. */
    bool changed;
} swing_joint;

void marrow_springs_transform(marrow_springs *springs, similarity transform)
{
    for (int s = 0; s < springs->count; s++) {
        for (int b = 0; b < springs->items[s].bone_count; b++) {
            marrow_spring_bone *bone = &springs->items[s].bones[b];
            bone->tail = similarity_apply(transform, bone->tail);
            bone->down = quat_rotate(transform.rotation, bone->down);
            bone->stiffness *= transform.scale;
            bone->gravity *= transform.scale;
            bone->radius *= transform.scale;
        }
    }
    for (int c = 0; c < springs->collider_count; c++) {
        marrow_collider *collider = &springs->colliders[c];
        collider->head = similarity_apply(transform, collider->head);
        collider->tail = similarity_apply(transform, collider->tail);
        collider->radius *= transform.scale;
    }
}

float marrow_collider_clearance(const marrow_collider *collider, vec3 point, float radius)
{
    return vec3_distance(point, segment_closest(collider->head, collider->tail, point)) -
           collider->radius - radius;
}

static similarity move_of(const similarity *moves, int joint)
{
    return moves && joint >= 0 ? moves[joint] : SIMILARITY_IDENTITY;
}

/* The move of a joint that is where `own` puts it, and is turned by `rotation`. */
static similarity turned_in_place(similarity own, vec3 position, quat rotation)
{
    vec3 head = similarity_apply(own, position);
    return (similarity){rotation, own.scale,
                        vec3_add_scaled(head, quat_rotate(rotation, position), -own.scale)};
}

/* Between unit vectors. */
static quat shortest_arc(vec3 from, vec3 to)
{
    vec3 axis = vec3_cross(from, to);
    float w = 1 + vec3_dot(from, to);
    if (w < 1e-6f)
        axis = vec3_cross(from, fabsf(from.x) < 0.7f ? VEC3(1, 0, 0) : VEC3(0, 1, 0));
    return quat_normalize((quat){axis.x, axis.y, axis.z, w});
}

static vec3 at_length(vec3 head, vec3 towards, float length)
{
    return vec3_add_scaled(head, vec3_normalize(vec3_sub(towards, head)), length);
}

static vec3 collide(const marrow_swing *swing, const swing_joint *joint, const similarity *moves,
                    vec3 head, float length, vec3 tail)
{
    for (int i = 0; i < joint->spring->collider_count; i++) {
        const marrow_collider *collider = &swing->springs->colliders[joint->spring->colliders[i]];
        similarity move = move_of(moves, collider->joint);
        vec3 nearest = segment_closest(similarity_apply(move, collider->head),
                                       similarity_apply(move, collider->tail), tail);
        float reach = collider->radius + joint->bone->radius;
        if (vec3_distance(tail, nearest) < reach)
            tail = at_length(head, at_length(nearest, tail, reach), length);
    }
    return tail;
}

/* `unbent` is the joint's move with no turn of its own. Returns the turn that it takes. */
static quat advance(const marrow_swing *swing, swing_joint *joint, const similarity *moves,
                    similarity unbent, float seconds)
{
    const marrow_spring_bone *bone = joint->bone;
    similarity centre = move_of(moves, joint->spring->centre);
    vec3 head = similarity_apply(unbent, swing->skeleton->positions[bone->joint]);
    vec3 along = vec3_sub(similarity_apply(unbent, bone->tail), head);
    vec3 axis = vec3_normalize(along);
    float length = vec3_length(along);

    vec3 next = similarity_apply(centre, vec3_lerp(joint->tail, joint->previous, bone->drag - 1));
    next = vec3_add_scaled(next, axis, seconds * bone->stiffness);
    next = vec3_add_scaled(next, bone->down, seconds * bone->gravity);
    next = collide(swing, joint, moves, head, length, at_length(head, next, length));

    joint->previous = joint->tail;
    joint->tail = similarity_apply(similarity_inverse(centre), next);
    return shortest_arc(axis, vec3_normalize(vec3_sub(next, head)));
}

/* Carries a joint along with a parent that this step has moved, and undoes a spring bone's turn. */
static void follow_parent(marrow_swing *swing, int j, similarity *moves)
{
    swing_joint *joint = &swing->joints[j];
    int parent = swing->skeleton->parents[j];
    bool carried = parent >= 0 && swing->joints[parent].changed;
    joint->given = moves[j];
    joint->changed = carried || joint->bone;
    if (carried)
        moves[j] = similarity_multiply(
            moves[parent],
            similarity_multiply(similarity_inverse(swing->joints[parent].given), moves[j]));
    if (joint->bone)
        moves[j] = turned_in_place(moves[j], swing->skeleton->positions[j],
                                   move_of(moves, parent).rotation);
}

void marrow_swing_step(marrow_swing *swing, float seconds, similarity *moves)
{
    for (int j = 0; j < swing->skeleton->joint_count; j++) {
        follow_parent(swing, j, moves);
        if (!swing->joints[j].bone)
            continue;
        quat turn = advance(swing, &swing->joints[j], moves, moves[j], seconds);
        moves[j] = turned_in_place(moves[j], swing->skeleton->positions[j],
                                   quat_normalize(quat_multiply(turn, moves[j].rotation)));
    }
}

marrow_status marrow_swing_start(marrow_arena *arena, const marrow_skeleton *skeleton,
                                 const marrow_springs *springs, const similarity *moves,
                                 marrow_swing *swing)
{
    similarity *unbent;
    *swing = (marrow_swing){.skeleton = skeleton, .springs = springs};
    MARROW_ALLOCATE(arena, swing->joints, skeleton->joint_count);
    MARROW_ALLOCATE(arena, unbent, skeleton->joint_count);
    for (int s = 0; s < springs->count; s++) {
        const marrow_spring *spring = &springs->items[s];
        for (int b = 0; b < spring->bone_count; b++)
            swing->joints[spring->bones[b].joint] =
                (swing_joint){.spring = spring, .bone = &spring->bones[b]};
    }
    for (int j = 0; j < skeleton->joint_count; j++) {
        unbent[j] = move_of(moves, j);
        follow_parent(swing, j, unbent);
    }
    for (int j = 0; j < skeleton->joint_count; j++) {
        swing_joint *joint = &swing->joints[j];
        if (joint->bone)
            joint->tail = joint->previous =
                similarity_apply(similarity_inverse(move_of(unbent, joint->spring->centre)),
                                 similarity_apply(unbent[j], joint->bone->tail));
    }
    marrow_arena_free(arena, unbent);
    return MARROW_OK;
}
