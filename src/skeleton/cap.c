#include "skeleton/cap.h"

/* What a unit of length that can no longer bend costs, beside a unit of straying. */
#define STIFFENING 0.3f
#define LAST 100.0f /* More than any loss: required joints go when no others are left. */

static int finished_count(const marrow_proposal *proposal)
{
    int count = 0;
    for (int j = 0; j < proposal->joint_count; j++)
        count += proposal->mirrored && proposal->joints[j].side ? 2 : 1;
    return count;
}

/* Roughly, how far the bones would move without this joint. */
static float loss_without(const marrow_proposal *proposal, int j)
{
    const marrow_proposed_joint *joint = &proposal->joints[j],
                                *parent = &proposal->joints[joint->parent];
    float length = vec3_distance(parent->position, joint->position), loss = 0;
    bool leaf = true;
    for (int child = j + 1; child < proposal->joint_count; child++) {
        if (proposal->joints[child].parent != j)
            continue;
        vec3 end = proposal->joints[child].position;
        loss +=
            vec3_distance(joint->position, segment_closest(parent->position, end, joint->position));
        loss += STIFFENING * float_min(length, vec3_distance(joint->position, end));
        leaf = false;
    }
    if (!leaf)
        return loss;
    float reach = vec3_distance(joint->position, joint->aim);
    /* A limb's last joint takes the whole limb with it. */
    return parent->side == joint->side ? STIFFENING * (length + reach) : length + reach;
}

static void drop(marrow_proposal *proposal, int dropped)
{
    marrow_proposed_joint gone = proposal->joints[dropped],
                          *parent = &proposal->joints[gone.parent];
    if (parent->side == gone.side && vec3_distance(parent->aim, gone.position) < 1e-4f)
        parent->aim = gone.aim;
    proposal->joint_count--;
    for (int j = dropped; j < proposal->joint_count; j++) {
        marrow_proposed_joint *joint = &proposal->joints[j];
        *joint = joint[1];
        joint->parent =
            joint->parent == dropped ? gone.parent : joint->parent - (joint->parent > dropped);
    }
}

void marrow_proposal_cap(marrow_proposal *proposal, int most)
{
    while (proposal->joint_count > 1 && finished_count(proposal) > most) {
        int cheapest = 1;
        float least = FLT_MAX;
        for (int j = 1; j < proposal->joint_count; j++) {
            float loss = loss_without(proposal, j) + (proposal->joints[j].is_required ? LAST : 0);
            if (loss < least) {
                least = loss;
                cheapest = j;
            }
        }
        drop(proposal, cheapest);
    }
}
