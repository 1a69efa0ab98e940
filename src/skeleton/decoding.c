#include "skeleton/decoding.h"

static vec3 find_aim(const marrow_proposal *proposal, int j)
{
    const marrow_proposed_joint *joint = &proposal->joints[j];
    for (int child = j + 1; child < proposal->joint_count; child++) {
        if (proposal->joints[child].parent == j && proposal->joints[child].side == joint->side)
            return proposal->joints[child].position;
    }
    if (joint->parent < 0)
        return joint->position;
    return vec3_lerp(proposal->joints[joint->parent].position, joint->position, 1.5f);
}

marrow_status marrow_proposal_complete(marrow_arena *arena, marrow_proposal *proposal, int first)
{
    for (int j = first; j < proposal->joint_count; j++) {
        marrow_proposed_joint *joint = &proposal->joints[j];
        int number = 1;
        for (int earlier = 0; earlier < j; earlier++)
            number += proposal->joints[earlier].role == joint->role &&
                      proposal->joints[earlier].side == joint->side;
        joint->aim = find_aim(proposal, j);
        joint->name = joint->role == MARROW_ROLE_OTHER ? "bone" : marrow_role_name(joint->role);
        if (number > 1 || marrow_role_is_chain(joint->role)) {
            const char *stem = joint->name;
            MARROW_FORMAT(arena, joint->name, "%s_%d", stem, number);
        }
    }
    return MARROW_OK;
}
