#include "skeleton/template_builder.h"

#define FAR_HIPS 0.1f
#define LEAN_PER_LOGIT 0.15f
#define SURE_LOGIT 3.0f
#define LEAST_SPREAD 0.15f
#define LONGEST_LINK 0.2f
#define BENDING_LIMB 0.16f /* A limb this long should have a knee and an ankle. */
#define SAME_LIMB 0.06f    /* Two parts whose tips are nearer are one. */

/* Added to logits: a joint too many does less harm than one too few. */
#define PART_BIAS 0.5f
#define LINK_BIAS 1.0f
#define TRUNK_BIAS 2.0f
#define FINGER_BIAS 2.5f
#define BEND_BIAS 7.0f

/* The parts that each body plan's template has. All but the hips are optional. */
static bool template_has(marrow_body_plan plan, marrow_role role)
{
    switch (plan) {
    case MARROW_BODY_FISH:
        return role != MARROW_ROLE_PELVIS && role != MARROW_ROLE_EAR;
    case MARROW_BODY_BIRD:
    case MARROW_BODY_INSECT:
        return role != MARROW_ROLE_FIN && role != MARROW_ROLE_TRUNK;
    case MARROW_BODY_SERPENT:
        return role != MARROW_ROLE_PELVIS && role != MARROW_ROLE_WING;
    default:
        return true;
    }
}

static marrow_body_plan choose_plan(const marrow_reading *reading, marrow_sampler *sampler)
{
    float logits[MARROW_BODY_COUNT];
    for (int plan = 0; plan < MARROW_BODY_COUNT; plan++)
        logits[plan] = logf(reading->plan_odds[plan] + 1e-9f);
    return (marrow_body_plan)marrow_sampler_pick(sampler, logits, NULL, MARROW_BODY_COUNT);
}

static const marrow_slot_reading *slots_of(const marrow_builder *b, int first, int side)
{
    return &b->reading->slots[side < 0 ? marrow_slot_twin(first) : first];
}

/* A drawn joint slides along its bone, by up to half its doubt and a quarter of the bone. */
static void wander(marrow_builder *b, float doubt, marrow_strand *strand)
{
    static const float steps[] = {0, -0.5f, 0.5f, -1, 1},
                       logits[] = {0, -0.4f, -0.4f, -1.6f, -1.6f};
    for (int i = 0; i < strand->count; i++) {
        vec3 bone = vec3_sub(strand->positions[i + 1], strand->positions[i]);
        float step = steps[marrow_sampler_pick(b->sampler, logits, NULL, 5)];
        float reach = float_min(doubt / 2, vec3_length(bone) / 4);
        strand->positions[i] =
            vec3_add_scaled(strand->positions[i], vec3_normalize(bone), step * reach);
    }
}

static int choose_count(marrow_builder *b, const marrow_slot_reading *slot,
                        const marrow_course *course)
{
    float highest = -FLT_MAX, total = 0, sum = 0, squares = 0;
    for (int i = 0; i < MARROW_LONGEST_CHAIN; i++)
        highest = float_max(highest, slot->counts[i]);
    for (int i = 0; i < MARROW_LONGEST_CHAIN; i++) {
        float odds = expf(slot->counts[i] - highest), size = logf((float)(i + 1));
        total += odds;
        sum += odds * size;
        squares += odds * size * size;
    }
    float mean = sum / total, variance = squares / total - mean * mean;
    float length = marrow_polyline_length(course->points, course->count);
    float least = float_max((float)marrow_builder_least_count(b, course), length / LONGEST_LINK);
    return marrow_builder_count(b, float_max(expf(mean), least),
                                sqrtf(float_max(variance, LEAST_SPREAD * LEAST_SPREAD)), length);
}

/* Trunk */

/* A body with arms or front legs has a chest, even where an artist would do without. */
static float chest_logit(const marrow_slot_reading *slots)
{
    float logit = slots[MARROW_SLOT_CHEST].presence + TRUNK_BIAS;
    return slots[MARROW_SLOT_ARM + MARROW_LINK_UPPER].presence > 0 ? float_max(logit, 1) : logit;
}

static void append_back(marrow_builder *b, marrow_strand *strand)
{
    const marrow_slot_reading *slots = b->reading->slots;
    marrow_course course = marrow_builder_course(b, slots, MARROW_SLOT_CHEST + 1, 0, false);
    marrow_strand_append(strand, MARROW_ROLE_HIPS, course.points[0]);
    if (!marrow_builder_wants(b, chest_logit(slots)))
        return;
    int count =
        int_min(choose_count(b, &slots[MARROW_SLOT_SPINE], &course), MARROW_LONGEST_CHAIN - 1);
    for (int i = 1; i <= count; i++)
        marrow_strand_append(strand, i < count ? MARROW_ROLE_SPINE : MARROW_ROLE_CHEST,
                             marrow_course_point(&course, (float)i / (float)count));
}

static void append_neck(marrow_builder *b, marrow_strand *strand)
{
    const marrow_slot_reading *slots = &b->reading->slots[MARROW_SLOT_NECK];
    marrow_course course = marrow_builder_course(b, slots, MARROW_NECK_SLOTS + 1, 0, false);
    if (!marrow_builder_wants(b, slots[MARROW_NECK_SLOTS].presence + TRUNK_BIAS))
        return;
    if (marrow_builder_wants(b, slots->presence + TRUNK_BIAS)) {
        int count = int_min(choose_count(b, slots, &course), MARROW_LONGEST_CHAIN - 1);
        for (int i = 0; i < count; i++)
            marrow_strand_append(strand, MARROW_ROLE_NECK,
                                 marrow_course_point(&course, (float)i / (float)count));
    }
    marrow_strand_append(strand, MARROW_ROLE_HEAD, course.points[course.count - 1]);
}

/* Through the middle of the head, or upwards if there is none. */
static vec3 aim_of_head(const marrow_reading *reading, vec3 head)
{
    vec3 sum = vec3_add(head, VEC3(0, 0.05f, 0));
    float total = 1;
    for (int p = 0; p < MARROW_POINTS; p++) {
        float odds = reading->part_odds[p * MARROW_PART_COUNT + MARROW_PART_HEAD];
        sum = vec3_add_scaled(sum, reading->points->centres[p], odds);
        total += odds;
    }
    return vec3_lerp(head, vec3_scale(sum, 1 / total), 1.5f);
}

static marrow_status add_trunk(marrow_builder *b)
{
    marrow_strand back = {0}, neck = {0};
    append_back(b, &back);
    append_neck(b, &neck);
    vec3 end = neck.count ? neck.positions[neck.count - 1] : back.positions[back.count - 1];
    neck.positions[neck.count] = aim_of_head(b->reading, end);
    back.positions[back.count] = neck.positions[0];
    wander(b, b->reading->slots[MARROW_SLOT_HIPS].vote.doubt, &back);
    wander(b, b->reading->slots[MARROW_SLOT_HEAD].vote.doubt, &neck);
    b->chest = back.count - 1;
    b->head = b->chest + neck.count;
    MARROW_TRY(marrow_builder_add(b, -1, &back));
    return marrow_builder_add(b, b->chest, &neck);
}

/* Limbs */

/* Whether another part with a better claim ends at the same place: a flipper may be taken for an
 * arm, a wing and a fin at once. The odds of the rivals go to the winner. */
static float contested_logit(const marrow_builder *b, int tip, int side)
{
    static const int rivals[] = {
        MARROW_SLOT_ARM + MARROW_LINK_TIP,        MARROW_SLOT_LEG + MARROW_LINK_TIP,
        MARROW_SLOT_WING + MARROW_WING_SLOTS - 1, MARROW_SLOT_FIN + MARROW_SHORT_SLOTS - 1,
        MARROW_SLOT_EAR + MARROW_SHORT_SLOTS - 1, MARROW_SLOT_HORN + MARROW_SHORT_SLOTS - 1};
    const marrow_slot_reading *own = slots_of(b, tip, side);
    float odds = expf(float_min(own->presence, 30));
    for (size_t i = 0; i < sizeof rivals / sizeof *rivals; i++) {
        const marrow_slot_reading *rival = slots_of(b, rivals[i], side);
        if (rival == own || vec3_distance(rival->vote.position, own->vote.position) > SAME_LIMB)
            continue;
        if (rival->presence > own->presence && own->presence < SURE_LOGIT)
            return -30;
        odds += expf(float_min(rival->presence, 30));
    }
    return logf(odds + 1e-12f);
}

/* The slot of a joint that few artists would add here is poorly trained, so such a joint leans
 * towards its usual place between the limb's ends. */
static void append_link(marrow_strand *strand, marrow_role girdle, const marrow_slot_reading *links,
                        marrow_link link)
{
    static const int role_steps[MARROW_LINK_TIP] = {0, 1, 2, 2, 3, 4, 5, 5};
    vec3 position = links[link].vote.position;
    if (link == MARROW_LINK_KNEE || link == MARROW_LINK_ANKLE) {
        vec3 usual =
            vec3_lerp(links[MARROW_LINK_UPPER].vote.position, links[MARROW_LINK_TIP].vote.position,
                      link == MARROW_LINK_KNEE ? 0.4f : 0.78f);
        position =
            vec3_lerp(position, usual, float_clamp(-links[link].presence * LEAN_PER_LOGIT, 0, 1));
    }
    marrow_strand_append(strand, (marrow_role)(girdle + role_steps[link]), position);
}

static void append_links(marrow_builder *b, marrow_role girdle, const marrow_slot_reading *links,
                         marrow_strand *strand)
{
    bool arm = girdle == MARROW_ROLE_CLAVICLE;
    float length =
        vec3_distance(links[MARROW_LINK_UPPER].vote.position, links[MARROW_LINK_TIP].vote.position);
    float bends = length > BENDING_LIMB ? BEND_BIAS : PART_BIAS;
    if (marrow_builder_wants(b, links[MARROW_LINK_GIRDLE].presence))
        append_link(strand, girdle, links, MARROW_LINK_GIRDLE);
    append_link(strand, girdle, links, MARROW_LINK_UPPER);

    bool hocked = marrow_builder_wants(b, links[MARROW_LINK_HOCK].presence + LINK_BIAS -
                                              2 * float_max(b->detail, 0));
    float knee = float_max(links[MARROW_LINK_KNEE].presence, links[MARROW_LINK_HIGH_KNEE].presence);
    if (hocked) {
        append_link(strand, girdle, links, MARROW_LINK_HIGH_KNEE);
        append_link(strand, girdle, links, MARROW_LINK_HOCK);
    } else if (marrow_builder_wants(b, knee + bends)) {
        append_link(strand, girdle, links, MARROW_LINK_KNEE);
    }
    if (!marrow_builder_wants(b, links[MARROW_LINK_ANKLE].presence + bends))
        return;
    append_link(strand, girdle, links, MARROW_LINK_ANKLE);
    float digits = arm ? FINGER_BIAS : LINK_BIAS;
    for (int link = MARROW_LINK_DIGITS;
         link < MARROW_LINK_TIP && marrow_builder_wants(b, links[link].presence + digits); link++)
        append_link(strand, girdle, links, (marrow_link)link);
}

/* The hips, unless they are far away and another joint of the trunk is much nearer. */
static int parent_of_leg(const marrow_builder *b, vec3 start)
{
    int best = 0;
    float least = vec3_distance(b->proposal->joints[0].position, start) - FAR_HIPS;
    for (int j = 1; j <= b->chest; j++) {
        float apart = vec3_distance(b->proposal->joints[j].position, start);
        best = apart < least ? j : best;
        least = float_min(least, apart);
    }
    return best;
}

static marrow_status add_limb(marrow_builder *b, marrow_role girdle, int side)
{
    bool arm = girdle == MARROW_ROLE_CLAVICLE;
    int first = arm ? MARROW_SLOT_ARM : MARROW_SLOT_LEG;
    const marrow_slot_reading *links = slots_of(b, first, side);
    float logit = contested_logit(b, first + MARROW_LINK_TIP, side) + PART_BIAS;
    if (!template_has(b->plan, girdle) || !marrow_sampler_accept(b->sampler, logit))
        return MARROW_OK;
    marrow_strand strand = {.side = side};
    append_links(b, girdle, links, &strand);
    strand.positions[strand.count] = links[MARROW_LINK_TIP].vote.position;
    wander(b, links[MARROW_LINK_UPPER].vote.doubt, &strand);
    return marrow_builder_add(b, arm ? b->chest : parent_of_leg(b, strand.positions[0]), &strand);
}

/* Chains */

static int parent_of_chain(const marrow_builder *b, marrow_role role, vec3 start)
{
    float distance;
    switch (role) {
    case MARROW_ROLE_TAIL:
        return 0;
    case MARROW_ROLE_WING:
        return b->chest;
    case MARROW_ROLE_FIN:
        return marrow_builder_nearest(b, start, 0, &distance);
    default:
        return b->head;
    }
}

static marrow_status add_chain(marrow_builder *b, marrow_slot_chain chain, int side)
{
    const marrow_slot_reading *slots = slots_of(b, chain.first, side);
    float logit = side ? contested_logit(b, chain.first + chain.count - 1, side) : slots->presence;
    if (!template_has(b->plan, chain.role) || !marrow_builder_wants(b, logit + PART_BIAS))
        return MARROW_OK;
    marrow_course course = marrow_builder_course(b, slots, chain.count, side, !side);
    int count = choose_count(b, slots, &course);
    /* The slot's guess is for the usual count, so meet it halfway. */
    float last = float_lerp(1 - 1 / (float)count, float_clamp(slots->last, 0.4f, 1), 0.5f);
    marrow_strand strand = {.side = side};
    for (int i = 0; i < count; i++)
        marrow_strand_append(
            &strand, chain.role,
            marrow_course_point(&course, last * (float)i / (float)int_max(count - 1, 1)));
    strand.positions[count] = course.points[course.count - 1];
    wander(b, slots->vote.doubt, &strand);
    return marrow_builder_add(b, parent_of_chain(b, chain.role, course.points[0]), &strand);
}

static marrow_status add_side(marrow_builder *b, int side)
{
    if (side) {
        MARROW_TRY(add_limb(b, MARROW_ROLE_CLAVICLE, side));
        MARROW_TRY(add_limb(b, MARROW_ROLE_PELVIS, side));
    }
    for (int i = 0; i < MARROW_SLOT_CHAINS; i++) {
        marrow_slot_chain chain = marrow_slot_chain_at(i);
        if ((chain.first >= MARROW_CENTRE_SLOTS) == (side != 0))
            MARROW_TRY(add_chain(b, chain, side));
    }
    return MARROW_OK;
}

marrow_status marrow_propose_template(const marrow_decoding *decoding, marrow_proposal *proposal)
{
    const marrow_reading *reading = decoding->reading;
    *proposal = (marrow_proposal){.mirrored = reading->symmetric};
    marrow_builder b = {.arena = decoding->arena,
                        .shape = decoding->shape,
                        .reading = reading,
                        .sampler = decoding->sampler,
                        .proposal = proposal,
                        .plan = choose_plan(reading, decoding->sampler),
                        .detail = 2 * decoding->detail - 1};
    proposal->knows_plan = true;
    proposal->plan = b.plan;
    marrow_body *body;
    MARROW_ALLOCATE(b.arena, body, 1);
    MARROW_TRY(marrow_body_trace(decoding->context, b.arena, b.shape, body));
    b.body = body;

    MARROW_TRY(add_trunk(&b));
    MARROW_TRY(add_side(&b, 0));
    MARROW_TRY(add_side(&b, 1));
    if (!reading->symmetric)
        MARROW_TRY(add_side(&b, -1));
    MARROW_TRY(marrow_builder_add_missed_limbs(&b));
    return marrow_builder_add_missed_joints(&b);
}
