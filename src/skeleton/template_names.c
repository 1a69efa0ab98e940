/* Names by role: "spine_2", "upper_arm", "hind_shin", "leg3_foot", "fin2_1". */
#include "skeleton/template_builder.h"

/* The first role of the limb that a role belongs to. */
static marrow_role kind_of(marrow_role role)
{
    if (role >= MARROW_ROLE_CLAVICLE && role <= MARROW_ROLE_FINGER)
        return MARROW_ROLE_CLAVICLE;
    return role >= MARROW_ROLE_PELVIS && role <= MARROW_ROLE_TOES ? MARROW_ROLE_PELVIS : role;
}

static bool continues_limb(const marrow_proposal *proposal, int joint)
{
    if (joint == 0 || joint == proposal->joint_count || proposal->joints[joint].parent != joint - 1)
        return false;
    marrow_role role = proposal->joints[joint].role, above = proposal->joints[joint - 1].role;
    return kind_of(role) == kind_of(above) && role >= above;
}

static int limb_end(const marrow_proposal *proposal, int first)
{
    int end = first + 1;
    while (continues_limb(proposal, end))
        end++;
    return end;
}

/* Among the limbs of its kind and side: how many there are, and how many end in front of it. */
static int rank_limb(const marrow_proposal *proposal, int first, int *count)
{
    float front = proposal->joints[limb_end(proposal, first) - 1].aim.z;
    int rank = 0;
    *count = 0;
    for (int other = 0; other < proposal->joint_count; other = limb_end(proposal, other)) {
        if (kind_of(proposal->joints[other].role) != kind_of(proposal->joints[first].role) ||
            proposal->joints[other].side != proposal->joints[first].side)
            continue;
        float other_front = proposal->joints[limb_end(proposal, other) - 1].aim.z;
        rank += other_front > front || (other_front == front && other < first);
        ++*count;
    }
    return rank;
}

static const char *word_for(const marrow_builder *b, marrow_role role)
{
    switch (role) {
    case MARROW_ROLE_HIPS:
        return b->plan == MARROW_BODY_FISH || b->plan == MARROW_BODY_SERPENT ? "body" : "pelvis";
    case MARROW_ROLE_PELVIS:
        return "hip";
    case MARROW_ROLE_FINGER:
        return "fingers";
    case MARROW_ROLE_OTHER:
    case MARROW_ROLE_MACHINE:
        return "limb";
    default:
        return marrow_role_name(role);
    }
}

static marrow_status name_role(const marrow_builder *b, marrow_role role, int rank, int limb_count,
                               const char **name)
{
    static const char *const front[] = {"clavicle", "thigh", "shin", "hock", "foot", "toes"};
    marrow_role kind = kind_of(role);
    bool arm = kind == MARROW_ROLE_CLAVICLE, leg = kind == MARROW_ROLE_PELVIS;
    const char *word = *name = word_for(b, role);
    if (limb_count > 1 && (arm || leg))
        MARROW_FORMAT(b->arena, *name, "%s%d_%s", arm ? "arm" : "leg", rank + 1, word);
    else if (limb_count > 1)
        MARROW_FORMAT(b->arena, *name, "%s%d", word, rank + 1);
    else if (b->plan == MARROW_BODY_QUADRUPED && (arm || leg))
        MARROW_FORMAT(b->arena, *name, "%s_%s", arm ? "front" : "hind",
                      arm ? front[role - kind] : word);
    return MARROW_OK;
}

marrow_status marrow_builder_name(marrow_builder *b)
{
    marrow_proposed_joint *joints = b->proposal->joints;
    for (int first = 0, end; first < b->proposal->joint_count; first = end) {
        int count, rank = rank_limb(b->proposal, first, &count), index = 0;
        end = limb_end(b->proposal, first);
        for (int j = first; j < end; j++) {
            const char *name;
            MARROW_TRY(name_role(b, joints[j].role, rank, count, &name));
            bool repeats = j + 1 < end && joints[j + 1].role == joints[j].role;
            joints[j].name = name;
            if (index || repeats)
                MARROW_FORMAT(b->arena, joints[j].name, "%s_%d", name, index + 1);
            index = repeats ? index + 1 : 0;
        }
    }
    return MARROW_OK;
}
