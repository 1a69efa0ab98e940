/* Joints that many points vote for, but that neither a slot nor a limb accounts for. */
#include "skeleton/template_builder.h"

#define LEAST_SHARE 0.003f
#define MOST_ADDED 8
#define MOST_OUTSIDE 0.25f
#define ONWARD_COSINE 0.5f
#define LEAST_GAP 0.08f

static bool is_leaf(const marrow_proposal *proposal, int joint)
{
    for (int j = joint + 1; j < proposal->joint_count; j++) {
        if (proposal->joints[j].parent == joint &&
            proposal->joints[j].side == proposal->joints[joint].side)
            return false;
    }
    return true;
}

static bool is_near_joint(const marrow_proposal *proposal, vec3 point)
{
    for (int j = 0; j < proposal->joint_count; j++) {
        if (vec3_distance(proposal->joints[j].position, point) < LEAST_GAP)
            return true;
    }
    return false;
}

/* On an animal a new joint may only carry a chain further: a spur beside one looks wrong. */
static bool may_hang(const marrow_builder *b, int parent, marrow_candidate candidate,
                     float from_bone)
{
    const marrow_proposed_joint *host = &b->proposal->joints[parent];
    marrow_course bone = {{host->position, candidate.position}, 2};
    if (marrow_course_outside(&b->shape->volume, &bone) > MOST_OUTSIDE)
        return false;
    bool shapeless = b->plan == MARROW_BODY_MECH || b->plan == MARROW_BODY_OTHER;
    if (shapeless && from_bone > LEAST_GAP)
        return true;
    vec3 onward = vec3_normalize(vec3_sub(host->aim, host->position));
    return is_leaf(b->proposal, parent) && candidate.side == host->side &&
           vec3_dot(onward, vec3_normalize(vec3_sub(candidate.position, host->position))) >
               ONWARD_COSINE;
}

marrow_status marrow_builder_add_missed_joints(marrow_builder *b)
{
    int limit = b->proposal->joint_count + MOST_ADDED;
    for (int i = 0; i < b->reading->candidate_count && b->proposal->joint_count < limit; i++) {
        marrow_candidate candidate = b->reading->candidates[i];
        if ((candidate.side < 0 && b->proposal->mirrored) ||
            is_near_joint(b->proposal, candidate.position))
            continue;
        float from_bone;
        int parent = marrow_builder_nearest(b, candidate.position, candidate.side, &from_bone);
        if (!may_hang(b, parent, candidate, from_bone) ||
            !marrow_builder_wants(b, 2 * logf(candidate.share / LEAST_SHARE)))
            continue;
        marrow_proposed_joint *host = &b->proposal->joints[parent];
        bool continues = is_leaf(b->proposal, parent) && candidate.side == host->side;
        marrow_strand strand = {.side = candidate.side};
        marrow_strand_append(
            &strand, continues && marrow_role_is_chain(host->role) ? host->role : MARROW_ROLE_OTHER,
            candidate.position);
        strand.positions[1] = vec3_lerp(host->position, candidate.position, 1.5f);
        if (continues)
            host->aim = candidate.position;
        MARROW_TRY(marrow_builder_add(b, parent, &strand));
    }
    return MARROW_OK;
}
