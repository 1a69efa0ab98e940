#include "skeleton/template_builder.h"

#define DETAIL_LOGIT 4.0f   /* What full detail adds to the logit of each optional part, */
#define DETAIL_OCTAVES 1.1f /* and to the length of each chain. */
#define SHORTEST_LINK 0.02f

marrow_status marrow_builder_add(marrow_builder *b, int parent, const marrow_strand *strand)
{
    marrow_proposal *proposal = b->proposal;
    MARROW_RESERVE(b->arena, proposal->joints, proposal->joint_count + strand->count);
    for (int i = 0; i < strand->count; i++) {
        int j = proposal->joint_count++;
        proposal->joints[j] = (marrow_proposed_joint){.parent = i ? j - 1 : parent,
                                                      .position = strand->positions[i],
                                                      .aim = strand->positions[i + 1],
                                                      .side = strand->side,
                                                      .role = strand->roles[i]};
    }
    return MARROW_OK;
}

bool marrow_builder_wants(marrow_builder *b, float logit)
{
    return marrow_sampler_accept(b->sampler, logit + DETAIL_LOGIT * b->detail);
}

int marrow_builder_count(marrow_builder *b, float usual, float spread, float length)
{
    float logits[MARROW_LONGEST_CHAIN], wanted = usual * exp2f(DETAIL_OCTAVES * b->detail);
    int repeats[MARROW_LONGEST_CHAIN];
    int most = int_clamp((int)(length / SHORTEST_LINK), 1, MARROW_LONGEST_CHAIN);
    for (int i = 0; i < most; i++) {
        float miss = logf((float)(i + 1) / wanted) / spread;
        logits[i] = -miss * miss / 2;
        repeats[i] = i * (i + 1) / 2; /* Each joint repeats all those before it. */
    }
    return 1 + int_max(marrow_sampler_pick(b->sampler, logits, repeats, most), 0);
}

int marrow_builder_nearest(const marrow_builder *b, vec3 point, int side, float *distance)
{
    int best = 0;
    *distance = FLT_MAX;
    for (int j = 0; j < b->proposal->joint_count; j++) {
        const marrow_proposed_joint *joint = &b->proposal->joints[j];
        float apart = vec3_distance(point, segment_closest(joint->position, joint->aim, point));
        if ((!joint->side || joint->side == side) && apart < *distance) {
            *distance = apart;
            best = j;
        }
    }
    return best;
}
