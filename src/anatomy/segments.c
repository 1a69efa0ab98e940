/* Finds the hip, knee, hock and ankle of one leg, or the same joints of an arm. Artists agree on
 * where these lie far better than on what to call them, so names only settle close calls. */
#include "anatomy/figure.h"

#define LOW_FOOT 0.17f   /* An ankle is below this share of the hip's height. */
#define HIGH_FOOT 0.24f  /* Or below this, after two bends. */
#define HIGH_HOCK 0.3f   /* A last joint above this is no ankle. */
#define STEEP 0.65f      /* The cosine within which a bone still runs down the leg. */
#define LEAST_BEND 0.25f /* Radians at the hock of a body that seldom has one. */

enum {
    GIRDLE,
    UPPER,
    LOWER,
    SECOND_BEND,
    PAW,
    DIGIT
};

static const marrow_role arm_roles[] = {MARROW_ROLE_CLAVICLE, MARROW_ROLE_UPPER_ARM,
                                        MARROW_ROLE_FOREARM,  MARROW_ROLE_CARPUS,
                                        MARROW_ROLE_HAND,     MARROW_ROLE_FINGER};
static const marrow_role leg_roles[] = {MARROW_ROLE_PELVIS, MARROW_ROLE_THIGH, MARROW_ROLE_SHIN,
                                        MARROW_ROLE_HOCK,   MARROW_ROLE_FOOT,  MARROW_ROLE_TOES};

typedef struct limb {
    const marrow_figure *figure;
    const int *path;
    int count;
    bool is_walked_on;
    int upper; /* The place of the hip or shoulder joint in the path. */
} limb;

static const marrow_figure_joint *joint_at(const limb *chain, int place)
{
    return &chain->figure->joints[chain->path[place]];
}

/* Place `count` is the limb's far end. */
static vec3 point_at(const limb *chain, int place)
{
    return place < chain->count ? joint_at(chain, place)->at
                                : joint_at(chain, chain->count - 1)->end;
}

static bool says(const limb *chain, int place, marrow_words any)
{
    return place < chain->count && joint_at(chain, place)->words & any;
}

static bool is_upright(const limb *chain)
{
    return chain->figure->plan == MARROW_BODY_BIPED;
}

/* `inner` is how far out the first bone starts, as a share of where it ends; `drop` is the cosine
 * between it and straight down. The more joints a leg has, the likelier that one is spare. */
static bool is_link_to_leg(const limb *chain, float inner, float drop)
{
    if (says(chain, 1, WORD_UPPER) && drop < 0.4f)
        return true;
    if (chain->count <= 3)
        return inner < 0.25f && drop < 0.9f;
    return inner < 0.25f || (inner < 0.8f && drop < 0.4f) ||
           (inner < 0.6f && chain->count > 4 && drop < 0.85f);
}

/* Whether the bone at `place` only leads from the trunk to the limb. */
static bool is_link(const limb *chain, int place)
{
    if (place + 1 >= chain->count || says(chain, place + 1, WORD_PAW))
        return false;
    vec3 from = point_at(chain, place), to = point_at(chain, place + 1);
    float length = vec3_distance(from, to), next = vec3_distance(to, point_at(chain, place + 2));
    if (says(chain, place + 1, WORD_LOWER) && !says(chain, place + 1, WORD_UPPER))
        return false;
    if (says(chain, place, WORD_GIRDLE | WORD_HIPS) && !says(chain, place, WORD_UPPER))
        return true;
    if (length <= 0.15f * next)
        return true;
    if (place > 0 || says(chain, place, WORD_UPPER))
        return false;
    float inner = fabsf(from.x) / float_max(fabsf(to.x), 1e-6f);
    if (chain->figure->plan == MARROW_BODY_INSECT)
        return inner < 0.1f && chain->count > 3;
    if (chain->is_walked_on)
        return is_link_to_leg(chain, inner, (from.y - to.y) / length);
    return says(chain, place + 1, WORD_UPPER) || inner < 0.15f ||
           (inner < 0.55f && chain->count > 3 && length < next &&
            !says(chain, place + 2, WORD_PAW));
}

static int find_wrist(const limb *chain)
{
    int second = chain->upper + 2;
    for (int place = chain->upper + 1; place < chain->count; place++) {
        if (says(chain, place, WORD_PAW) || (place >= second && says(chain, place, WORD_DIGIT)))
            return place;
        if (place >= second && joint_at(chain, place)->child_count > 1 &&
            !says(chain, place, WORD_LOWER))
            return place;
    }
    return int_min(second, chain->count);
}

/* Straight down if the leg stands, else along it. */
static vec3 leg_direction(const limb *chain, float *length)
{
    const marrow_figure_joint *hip = joint_at(chain, chain->upper);
    vec3 along = vec3_sub(point_at(chain, chain->count), hip->at);
    bool stands = -along.y > 0.5f * vec3_length(along);
    *length = stands ? hip->at.y - hip->branch_box.low.y : vec3_length(along);
    return stands ? VEC3(0, -1, 0) : vec3_normalize(along);
}

/* The first joint past the knee from which the leg drops no further; `count` if it has none. */
static int find_ankle(const limb *chain)
{
    float length = 0;
    vec3 down = leg_direction(chain, &length), hip = point_at(chain, chain->upper);
    int last = chain->count - 1;
    if (chain->figure->plan == MARROW_BODY_INSECT)
        return last >= chain->upper + 2 ? last : chain->count;
    for (int place = chain->upper + 1; place <= last; place++) {
        vec3 at = point_at(chain, place), bone = vec3_sub(point_at(chain, place + 1), at);
        float height = 1 - vec3_dot(vec3_sub(at, hip), down) / float_max(length, 1e-6f);
        bool is_steep = vec3_dot(bone, down) > STEEP * vec3_length(bone);
        bool is_short = place < last &&
                        vec3_length(bone) < 0.35f * vec3_distance(at, point_at(chain, place - 1));
        bool is_named = says(chain, place, WORD_PAW) && !says(chain, place, WORD_DIGIT);
        bool is_last_named = is_named && !(says(chain, place + 1, WORD_PAW) &&
                                           !says(chain, place + 1, WORD_DIGIT | WORD_TIP));
        if (place == chain->upper + 1) {
            if (is_last_named && (height < HIGH_HOCK || joint_at(chain, place)->child_count > 1))
                return place;
        } else if (height < (place > chain->upper + 2 || is_short ? HIGH_FOOT : LOW_FOOT) ||
                   (is_last_named && is_upright(chain)) ||
                   (height < 1.5f * HIGH_HOCK &&
                    (!is_steep || joint_at(chain, place)->child_count > 1)) ||
                   (place == last &&
                    (height < HIGH_HOCK || is_last_named || place > chain->upper + 2))) {
            return place;
        }
    }
    return chain->count;
}

static float bend_between(vec3 a, vec3 b, vec3 c)
{
    return acosf(float_clamp(
        vec3_dot(vec3_normalize(vec3_sub(b, a)), vec3_normalize(vec3_sub(c, b))), -1, 1));
}

/* The joint between two places that is most like a knee: bent, and near `share` of the way. */
static int find_bend(const limb *chain, int from, int to, float share)
{
    vec3 a = point_at(chain, from), c = point_at(chain, to);
    int best = -1;
    float most = -FLT_MAX;
    for (int place = from + 1; place < to; place++) {
        vec3 b = point_at(chain, place);
        float before = vec3_distance(a, b), after = vec3_distance(b, c);
        float score = 0.3f * bend_between(a, b, c) -
                      fabsf(before / float_max(before + after, 1e-6f) - share) -
                      (says(chain, place, WORD_HELPER) ? 1.0f : 0.0f);
        if (score > most) {
            most = score;
            best = place;
        }
    }
    return best;
}

/* Finds the knee, and the hock if the leg has one, between the hip and `paw`. */
static void find_bends(const limb *chain, int paw, int *knee, int *hock)
{
    *knee = find_bend(chain, chain->upper, paw, 0.5f);
    *hock = -1;
    if (!chain->is_walked_on || paw - chain->upper < 3)
        return;
    int first = find_bend(chain, chain->upper, paw - 1, 0.5f),
        second = find_bend(chain, first, paw, 0.55f);
    float bend =
        bend_between(point_at(chain, first), point_at(chain, second), point_at(chain, paw));
    if (says(chain, first, WORD_HELPER) || says(chain, second, WORD_HELPER) ||
        (is_upright(chain) && bend < LEAST_BEND))
        return;
    *knee = first;
    *hock = second;
}

void marrow_figure_divide_limb(marrow_figure *figure, int first, bool is_arm, bool is_walked_on)
{
    const marrow_role *roles = is_arm ? arm_roles : leg_roles;
    limb chain = {figure, figure->path, 0, is_walked_on, 0};
    for (int j = first; j >= 0; j = figure->joints[j].heir) {
        if (j == first || figure->joints[j].child_count || figure->joints[j].mass > 0 ||
            !(figure->joints[j].words & WORD_TIP))
            figure->path[chain.count++] = j;
    }
    while (is_link(&chain, chain.upper))
        chain.upper++;
    int paw = is_walked_on ? find_ankle(&chain) : find_wrist(&chain), knee = -1, hock = -1;
    find_bends(&chain, paw, &knee, &hock);

    for (int place = 0; place < chain.count; place++)
        marrow_figure_set(figure, chain.path[place],
                          place > paw ? roles[DIGIT] : MARROW_ROLE_HELPER);
    int places[] = {[GIRDLE] = chain.upper ? 0 : -1,
                    [UPPER] = chain.upper,
                    [LOWER] = knee,
                    [SECOND_BEND] = hock,
                    [PAW] = paw};
    for (int i = GIRDLE; i <= PAW; i++) {
        if (places[i] >= 0 && places[i] < chain.count)
            marrow_figure_set(figure, chain.path[places[i]], roles[i]);
    }
}
