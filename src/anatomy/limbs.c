/* Which paired branches are legs, arms and wings, and the body plan that they suggest. */
#include "anatomy/figure.h"

#define SHORTEST_LIMB 0.08f /* For a branch whose names say nothing. */
#define LEAST_LIMB_MASS 1e-4f

static marrow_words chain_words(const marrow_figure *figure, int joint)
{
    marrow_words words = 0;
    for (; joint >= 0; joint = figure->joints[joint].heir)
        words |= figure->joints[joint].words;
    return words;
}

static int chain_length(const marrow_figure *figure, int joint)
{
    int count = 0;
    for (; joint >= 0; joint = figure->joints[joint].heir)
        count++;
    return count;
}

static bool touches_floor(const marrow_figure *figure, int joint)
{
    const marrow_figure_joint *first = &figure->joints[joint];
    return first->branch_box.low.y <
           float_min(0.12f * figure->box.high.y, 0.3f * first->branch_box.high.y);
}

static bool hangs_from_head(const marrow_figure *figure, int joint)
{
    for (joint = figure->joints[joint].parent; joint >= 0; joint = figure->joints[joint].parent) {
        if (figure->joints[joint].words & WORD_HEAD && figure->joints[joint].branch_mass < 0.7f)
            return true;
    }
    return false;
}

/* MARROW_ROLE_THIGH, _UPPER_ARM or _WING if the names say so, else that of an extra, else "other".
 */
static marrow_role kind_by_name(const marrow_figure *figure, int joint)
{
    marrow_words words = chain_words(figure, joint);
    marrow_role extra = marrow_role_from_words(figure->joints[joint].words);
    if (words & WORD_WING)
        return MARROW_ROLE_WING;
    if (extra && extra != MARROW_ROLE_HELPER)
        return extra;
    if (words & WORD_ARM) /* A squid's have no elbow or hand. */
        return chain_length(figure, joint) >= 6 &&
                       !(words & (WORD_PAW | WORD_DIGIT | WORD_LOWER)) &&
                       figure->plan == MARROW_BODY_OTHER
                   ? MARROW_ROLE_TENTACLE
                   : MARROW_ROLE_UPPER_ARM;
    if (words & WORD_LEG)
        return MARROW_ROLE_THIGH;
    return extra;
}

/* A branch that is, or might be, a leg, an arm or a wing, and has no label yet. */
static bool is_open(const marrow_figure *figure, int joint, marrow_side side)
{
    const marrow_figure_joint *first = &figure->joints[joint];
    if (!marrow_figure_starts_limb(figure, joint) || first->is_done || first->side != side)
        return false;
    /* A branch that moves nothing is no limb: an animator's controls stand on the floor as legs do.
     */
    if (figure->has_weights && first->branch_mass < LEAST_LIMB_MASS)
        return false;
    /* A foot that hangs from a control rather than its shin is no leg of its own. */
    if (first->words & WORD_PAW || (first->words & WORD_LOWER && first->child_count == 0))
        return false;
    marrow_role kind = kind_by_name(figure, joint);
    if (kind)
        return kind == MARROW_ROLE_THIGH || kind == MARROW_ROLE_UPPER_ARM ||
               kind == MARROW_ROLE_WING;
    return first->reach > SHORTEST_LIMB && !hangs_from_head(figure, joint);
}

/* How well a branch would serve for something; 0 or less if it cannot. */
typedef float fitness(const marrow_figure *figure, int joint);

static float as_any_leg(const marrow_figure *figure, int joint)
{
    marrow_role kind = kind_by_name(figure, joint);
    bool stands = touches_floor(figure, joint);
    if (kind == MARROW_ROLE_WING || (kind != MARROW_ROLE_THIGH && !stands))
        return 0;
    return figure->joints[joint].reach + (kind ? 1.0f : 0.0f) + (stands ? 1.0f : 0.0f);
}

/* The lowest and rearmost. A flying body's legs trail below and behind its middle. */
static float as_hind_leg(const marrow_figure *figure, int joint)
{
    const marrow_figure_joint *first = &figure->joints[joint];
    marrow_role kind = kind_by_name(figure, joint);
    bool flies = figure->plan == MARROW_BODY_BIRD || figure->plan == MARROW_BODY_DRAGON;
    bool trails = flies && !kind && first->branch_centre.y < first->at.y &&
                  first->branch_centre.y < figure->joints[0].branch_centre.y &&
                  fabsf(first->branch_centre.x) < 0.3f * figure->box.high.x;
    if (kind == MARROW_ROLE_UPPER_ARM || (as_any_leg(figure, joint) <= 0 && !trails))
        return 0;
    float forward = figure->plan == MARROW_BODY_BIPED ? first->at.y + first->at.z : first->at.z;
    return 4 + (kind ? 1.0f : 0.0f) - forward + 0.3f * first->reach;
}

static float as_front_leg(const marrow_figure *figure, int joint)
{
    marrow_role kind = kind_by_name(figure, joint);
    return kind == MARROW_ROLE_UPPER_ARM ? 3 + figure->joints[joint].reach
                                         : as_any_leg(figure, joint);
}

static float as_named_leg(const marrow_figure *figure, int joint)
{
    return kind_by_name(figure, joint) == MARROW_ROLE_THIGH ? 2 + figure->joints[joint].reach : 0;
}

/* A spider holds some of its legs up. */
static float as_insect_leg(const marrow_figure *figure, int joint)
{
    if (kind_by_name(figure, joint))
        return as_any_leg(figure, joint);
    int count = chain_length(figure, joint);
    if (figure->joints[joint].reach > 0.25f && count >= 3)
        return figure->joints[joint].reach;
    return count >= 2 ? as_any_leg(figure, joint) : 0;
}

static float as_named_arm(const marrow_figure *figure, int joint)
{
    bool is_named = kind_by_name(figure, joint) == MARROW_ROLE_UPPER_ARM;
    return is_named ? 2 + figure->joints[joint].reach : 0;
}

static float as_arm(const marrow_figure *figure, int joint)
{
    const marrow_figure_joint *first = &figure->joints[joint];
    if (kind_by_name(figure, joint) == MARROW_ROLE_WING)
        return 0;
    return first->reach + as_named_arm(figure, joint);
}

static float as_named_wing(const marrow_figure *figure, int joint)
{
    return kind_by_name(figure, joint) == MARROW_ROLE_WING ? 2 + figure->joints[joint].reach : 0;
}

/* The widest. A bird's wings are often named as arms. */
static float as_wing(const marrow_figure *figure, int joint)
{
    box3 box = figure->joints[joint].branch_box;
    if (kind_by_name(figure, joint) == MARROW_ROLE_THIGH)
        return 0;
    return float_max(box.high.x, -box.low.x) + as_named_wing(figure, joint);
}

static int fittest(const marrow_figure *figure, marrow_side side, fitness *fit)
{
    int best = -1;
    float most = 0;
    for (int j = 0; j < figure->count; j++) {
        float score = is_open(figure, j, side) ? fit(figure, j) : 0;
        if (score > most) {
            most = score;
            best = j;
        }
    }
    return best;
}

static void label_wing(marrow_figure *figure, int joint)
{
    const marrow_figure_joint *first = &figure->joints[joint];
    /* A link from the middle would shift the numbers of the wing's own joints. */
    if (first->heir >= 0 && first->words & WORD_GIRDLE && !(first->words & WORD_WING) &&
        !(figure->joints[first->heir].words & WORD_LOWER)) {
        marrow_figure_set(figure, joint, MARROW_ROLE_HELPER);
        joint = first->heir;
    }
    for (; joint >= 0; joint = figure->joints[joint].heir)
        marrow_figure_set(figure, joint, MARROW_ROLE_WING);
}

/* Gives the fittest branch on one side the kind of limb that starts with `role`. */
static bool take(marrow_figure *figure, marrow_side side, fitness *fit, marrow_role role)
{
    int joint = fittest(figure, side, fit);
    if (joint < 0)
        return false;
    bool is_arm = role == MARROW_ROLE_UPPER_ARM;
    if (role == MARROW_ROLE_WING)
        label_wing(figure, joint);
    else
        marrow_figure_divide_limb(figure, joint, is_arm, !is_arm || fit == as_front_leg);
    return true;
}

static void take_all(marrow_figure *figure, marrow_side side, fitness *fit, marrow_role role)
{
    while (take(figure, side, fit, role)) {
    }
}

static void label_side(marrow_figure *figure, marrow_side side)
{
    switch (figure->plan) {
    case MARROW_BODY_FISH:
        return;
    case MARROW_BODY_BIPED:
        take(figure, side, as_hind_leg, MARROW_ROLE_THIGH);
        take(figure, side, as_arm, MARROW_ROLE_UPPER_ARM);
        break;
    case MARROW_BODY_QUADRUPED:
        take(figure, side, as_hind_leg, MARROW_ROLE_THIGH);
        take(figure, side, as_front_leg, MARROW_ROLE_UPPER_ARM);
        break;
    case MARROW_BODY_BIRD:
    case MARROW_BODY_DRAGON:
        take(figure, side, as_hind_leg, MARROW_ROLE_THIGH);
        take(figure, side, as_wing, MARROW_ROLE_WING);
        if (figure->plan == MARROW_BODY_DRAGON) {
            int front = fittest(figure, side, as_front_leg);
            bool stands = front >= 0 && touches_floor(figure, front);
            take(figure, side, stands ? as_front_leg : as_named_arm, MARROW_ROLE_UPPER_ARM);
            if (!stands && front >= 0 && !figure->joints[front].is_done)
                take(figure, side, as_front_leg, MARROW_ROLE_UPPER_ARM);
        }
        break;
    case MARROW_BODY_INSECT:
        take_all(figure, side, as_insect_leg, MARROW_ROLE_THIGH);
        break;
    case MARROW_BODY_MECH:
        take_all(figure, side, as_hind_leg, MARROW_ROLE_THIGH);
        break;
    default:
        take_all(figure, side, as_named_leg, MARROW_ROLE_THIGH);
        break;
    }
    take_all(figure, side, as_named_wing, MARROW_ROLE_WING);
    take_all(figure, side, as_named_arm, MARROW_ROLE_UPPER_ARM);
}

void marrow_figure_label_limbs(marrow_figure *figure)
{
    label_side(figure, MARROW_SIDE_LEFT);
    label_side(figure, MARROW_SIDE_RIGHT);
}

static int count_fit(const marrow_figure *figure, fitness *fit)
{
    int count = 0;
    for (int j = 0; j < figure->count; j++)
        count += is_open(figure, j, figure->joints[j].side) && fit(figure, j) > 0;
    return (count + 1) / 2;
}

static marrow_body_plan guess_legless(const marrow_figure *figure, marrow_words words)
{
    vec3 size = box3_size(figure->box);
    if (words & WORD_WING || count_fit(figure, as_named_arm))
        return MARROW_BODY_OTHER;
    if (words & WORD_FIN)
        return MARROW_BODY_FISH;
    int longest = chain_length(figure, 0);
    if (longest >= 8)
        return MARROW_BODY_SERPENT;
    return size.z > 0.95f && longest >= 3 ? MARROW_BODY_FISH : MARROW_BODY_OTHER;
}

marrow_body_plan marrow_figure_guess_plan(const marrow_figure *figure)
{
    marrow_words words = figure->joints[0].branch_words;
    int legs = count_fit(figure, as_any_leg), tail = 0;
    for (int j = 0; j < figure->count; j++)
        tail += figure->joints[j].words & WORD_TAIL && !figure->joints[j].side;
    if (legs >= 3)
        return MARROW_BODY_INSECT;
    if (legs == 0 || (words & WORD_FIN && !(words & WORD_LEG)))
        return guess_legless(figure, words);
    if (words & WORD_WING && (legs == 2 || !count_fit(figure, as_named_arm)))
        return legs == 2 || (tail >= 4 && !(words & WORD_FEATHER)) ? MARROW_BODY_DRAGON
                                                                   : MARROW_BODY_BIRD;
    vec3 size = box3_size(figure->box);
    return legs == 2 && size.z > 0.6f * size.y ? MARROW_BODY_QUADRUPED : MARROW_BODY_BIPED;
}
