/* On a symmetric shape only the left half is grown, so that the tree mirrors exactly. */
#include "skeleton/spanning.h"

#define MOST MARROW_MOST_CANDIDATES
/* Each point votes for two bones: the one that moves it, and the one before. */
#define VOTED_BONES (2 * MARROW_POINTS)

#define FAIR_SHARE 0.003f /* Of the votes; a joint with this has even odds. */
#define FAIR_GAP 0.045f   /* To a stronger joint; likewise. */
#define BONE_RADIUS 0.03f
/* The lengths, in all and outside the shape, over which a bone's odds fall by a factor of e. */
#define LENGTH_SCALE 0.04f
#define OUTSIDE_SCALE 0.015f
#define UNVOTED_ODDS 0.02f
#define OUTSIDE_STEPS 16

typedef struct graph {
    marrow_candidate joints[MOST]; /* The root is first. */
    int count;
    float lying_on[MOST][VOTED_BONES]; /* How near each joint is to each; rows have length 1. */
    float log_odds[MOST][MOST];        /* Of a bone, by child and parent. */
} graph;

static marrow_role role_of(int part)
{
    static const marrow_role roles[MARROW_PART_COUNT] = {
        [MARROW_PART_HIPS] = MARROW_ROLE_PELVIS,
        [MARROW_PART_SPINE] = MARROW_ROLE_SPINE,
        [MARROW_PART_CHEST] = MARROW_ROLE_CHEST,
        [MARROW_PART_NECK] = MARROW_ROLE_NECK,
        [MARROW_PART_HEAD] = MARROW_ROLE_HEAD,
        [MARROW_PART_EAR] = MARROW_ROLE_EAR,
        [MARROW_PART_HORN] = MARROW_ROLE_HORN,
        [MARROW_PART_TRUNK] = MARROW_ROLE_TRUNK,
        [MARROW_PART_HAIR] = MARROW_ROLE_HAIR,
        [MARROW_PART_UPPER_ARM] = MARROW_ROLE_UPPER_ARM,
        [MARROW_PART_FOREARM] = MARROW_ROLE_FOREARM,
        [MARROW_PART_HAND] = MARROW_ROLE_HAND,
        [MARROW_PART_THIGH] = MARROW_ROLE_THIGH,
        [MARROW_PART_SHIN] = MARROW_ROLE_SHIN,
        [MARROW_PART_FOOT] = MARROW_ROLE_FOOT,
        [MARROW_PART_WING] = MARROW_ROLE_WING,
        [MARROW_PART_FIN] = MARROW_ROLE_FIN,
        [MARROW_PART_TAIL] = MARROW_ROLE_TAIL,
        [MARROW_PART_TENTACLE] = MARROW_ROLE_TENTACLE,
        [MARROW_PART_SKIRT] = MARROW_ROLE_SKIRT,
        [MARROW_PART_CAPE] = MARROW_ROLE_CAPE,
        [MARROW_PART_PROP] = MARROW_ROLE_PROP,
        [MARROW_PART_MACHINE] = MARROW_ROLE_MACHINE};
    return roles[part];
}

/* Where the network expects the hips, or the cluster there. */
static marrow_candidate choose_root(const marrow_reading *reading)
{
    marrow_candidate root = {.position = reading->slots[MARROW_SLOT_HIPS].vote.position,
                             .part = MARROW_PART_HIPS};
    for (int c = 0; c < reading->candidate_count; c++) {
        const marrow_candidate *candidate = &reading->candidates[c];
        if (!candidate->side && vec3_distance(candidate->position, root.position) < FAIR_GAP) {
            root.position = candidate->position;
            break;
        }
    }
    return root;
}

/* From the strongest: those with enough votes, and room around them. */
static void choose_joints(const marrow_decoding *decoding, graph *g)
{
    const marrow_reading *reading = decoding->reading;
    float fineness = powf(4, decoding->detail - 0.5f);
    g->joints[g->count++] = choose_root(reading);
    for (int c = 0; c < reading->candidate_count && g->count < MOST; c++) {
        marrow_candidate candidate = reading->candidates[c];
        if (reading->symmetric && candidate.side < 0)
            continue;
        float gap = 2 * FAIR_GAP / fineness;
        int repeats[2] = {0};
        for (int j = 0; j < g->count; j++) {
            gap = float_min(gap, vec3_distance(candidate.position, g->joints[j].position));
            repeats[1] +=
                g->joints[j].part == candidate.part && g->joints[j].side == candidate.side;
        }
        float by_votes = 2 * logf(candidate.share * fineness * fineness / FAIR_SHARE);
        float logits[2] = {0, float_min(by_votes, 6 * logf(gap * fineness / FAIR_GAP))};
        if (marrow_sampler_pick(decoding->sampler, logits, repeats, 2) == 1)
            g->joints[g->count++] = candidate;
    }
}

static void find_voted_bones(const marrow_reading *reading, vec3 joint, float *lying_on)
{
    float total = 1e-12f;
    for (int b = 0; b < VOTED_BONES; b++) {
        const marrow_vote *votes = reading->votes[b / 2];
        vec3 head = votes[MARROW_VOTE_HEAD].position;
        vec3 end = votes[b % 2 ? MARROW_VOTE_PARENT : MARROW_VOTE_TAIL].position;
        float square = vec3_distance_squared(joint, segment_closest(head, end, joint));
        lying_on[b] = expf(-float_min(square / (BONE_RADIUS * BONE_RADIUS), 20));
        total += lying_on[b] * lying_on[b];
    }
    for (int b = 0; b < VOTED_BONES; b++)
        lying_on[b] /= sqrtf(total);
}

/* A bone is likely if it is short and inside, and its ends lie on the same voted bones. */
static float bone_log_odds(const marrow_volume *volume, const graph *g, int a, int b)
{
    vec3 from = g->joints[a].position, to = g->joints[b].position;
    float agreement = 0, outside = 0, length = vec3_distance(from, to);
    for (int i = 0; i < VOTED_BONES; i++)
        agreement += g->lying_on[a][i] * g->lying_on[b][i];
    for (int step = 0; step < OUTSIDE_STEPS; step++) {
        if (!marrow_volume_contains(volume,
                                    vec3_lerp(from, to, ((float)step + 0.5f) / OUTSIDE_STEPS)))
            outside += length / OUTSIDE_STEPS;
    }
    return logf(UNVOTED_ODDS + agreement) - length / LENGTH_SCALE - outside / OUTSIDE_SCALE;
}

static void weigh_bones(const marrow_decoding *decoding, graph *g)
{
    for (int a = 0; a < g->count; a++) {
        find_voted_bones(decoding->reading, g->joints[a].position, g->lying_on[a]);
        for (int b = 0; b < a; b++)
            g->log_odds[a][b] = g->log_odds[b][a] =
                bone_log_odds(&decoding->shape->volume, g, a, b);
    }
    /* A joint in the middle cannot hang from one of a pair. */
    for (int child = 0; decoding->reading->symmetric && child < g->count; child++) {
        for (int parent = 0; parent < g->count; parent++) {
            if (!g->joints[child].side && g->joints[parent].side)
                g->log_odds[child][parent] = -INFINITY;
        }
    }
}

/* `order` starts with the `grown` joints of the tree. Puts next the one that joins it best. */
static void bring_forward_likeliest(const graph *g, int *order, int grown)
{
    int next = grown;
    float best = -INFINITY;
    for (int i = grown; i < g->count; i++) {
        for (int j = 0; j < grown; j++) {
            if (g->log_odds[order[i]][order[j]] > best) {
                best = g->log_odds[order[i]][order[j]];
                next = i;
            }
        }
    }
    int joint = order[next];
    order[next] = order[grown];
    order[grown] = joint;
}

/* Prim's algorithm, in which the sampler has the last word on each parent. */
static void grow_tree(marrow_sampler *sampler, const graph *g, marrow_proposal *proposal)
{
    int order[MOST] = {0};
    for (int j = 0; j < g->count; j++)
        order[j] = j;
    proposal->joints[0] = (marrow_proposed_joint){
        .parent = -1, .position = g->joints[0].position, .role = MARROW_ROLE_HIPS};
    for (int grown = 1; grown < g->count; grown++) {
        float logits[MOST];
        bring_forward_likeliest(g, order, grown);
        for (int j = 0; j < grown; j++)
            logits[j] = g->log_odds[order[grown]][order[j]];
        const marrow_candidate *joint = &g->joints[order[grown]];
        proposal->joints[grown] = (marrow_proposed_joint){
            .parent = int_max(marrow_sampler_pick(sampler, logits, NULL, grown), 0),
            .position = joint->position,
            .side = joint->side,
            .role = role_of(joint->part)};
    }
}

marrow_status marrow_propose_spanning(const marrow_decoding *decoding, marrow_proposal *proposal)
{
    graph *g;
    MARROW_ALLOCATE(decoding->arena, g, 1);
    choose_joints(decoding, g);
    weigh_bones(decoding, g);
    *proposal =
        (marrow_proposal){.joint_count = g->count, .mirrored = decoding->reading->symmetric};
    MARROW_ALLOCATE(decoding->arena, proposal->joints, g->count);
    grow_tree(decoding->sampler, g, proposal);
    marrow_arena_free(decoding->arena, g);
    return marrow_proposal_complete(decoding->arena, proposal, 0);
}
