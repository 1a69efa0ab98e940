#include "anatomy/names.h"

#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const suffixes[MARROW_SIDE_COUNT] = {"", "_l", "_r"};
static const char *const fingers[MARROW_FINGERS] = {"thumb", "index", "middle", "ring", "little"};

static bool is_limb(marrow_role role)
{
    return marrow_role_is_arm(role) || marrow_role_is_leg(role);
}

static bool is_on_four(marrow_body_plan plan)
{
    return plan == MARROW_BODY_QUADRUPED || plan == MARROW_BODY_DRAGON;
}

/* A front leg borrows the words of a hind one. */
static const char *word_for(marrow_role role, marrow_body_plan plan)
{
    if (is_on_four(plan) && marrow_role_is_arm(role) && role != MARROW_ROLE_CLAVICLE)
        role += MARROW_ROLE_PELVIS - MARROW_ROLE_CLAVICLE;
    switch (role) {
    case MARROW_ROLE_HIPS:
        return plan == MARROW_BODY_FISH || plan == MARROW_BODY_SERPENT ? "body" : "pelvis";
    case MARROW_ROLE_PELVIS:
        return "hip";
    case MARROW_ROLE_FINGER:
        return "fingers";
    case MARROW_ROLE_MACHINE:
        return "part";
    case MARROW_ROLE_OTHER:
        return "bone";
    default:
        return marrow_role_name(role);
    }
}

/* Whether the side has several limbs or chains of this one's kind. */
static bool has_fellows(const marrow_skeleton *skeleton, marrow_joint_label label)
{
    for (int j = 0; j < skeleton->joint_count; j++) {
        marrow_joint_label other = skeleton->labels[j];
        bool is_kind = is_limb(label.role)
                           ? is_limb(other.role) &&
                                 marrow_role_is_arm(other.role) == marrow_role_is_arm(label.role)
                           : other.role == label.role && marrow_role_is_chain(label.role);
        if (is_kind && other.side == label.side && other.limb)
            return true;
    }
    return false;
}

typedef struct stem {
    char text[96];
} stem;

static void append(stem *to, const char *text, int number)
{
    size_t used = strlen(to->text);
    if (number)
        snprintf(to->text + used, sizeof to->text - used, "%s%d", text, number);
    else
        snprintf(to->text + used, sizeof to->text - used, "%s", text);
}

/* Without its place along a chain, or its side. */
static stem chain_stem(const marrow_skeleton *skeleton, marrow_joint_label label)
{
    stem name = {""};
    bool is_arm = marrow_role_is_arm(label.role), is_four = is_on_four(skeleton->plan);
    int number = has_fellows(skeleton, label) ? label.limb + 1 : 0;
    if (is_limb(label.role) && (number || is_four)) {
        append(&name, is_four ? (is_arm ? "front" : "hind") : (is_arm ? "arm" : "leg"), number);
        append(&name, "_", 0);
    }
    bool has_digits = marrow_digit_count(skeleton, label) > 1;
    if (has_digits && label.role == MARROW_ROLE_FINGER && !is_four)
        append(&name, label.digit < MARROW_FINGERS ? fingers[label.digit] : "finger",
               label.digit < MARROW_FINGERS ? 0 : label.digit + 1);
    else if (has_digits)
        append(&name, is_limb(label.role) ? "toe" : marrow_role_name(label.role), label.digit + 1);
    else
        append(&name, word_for(label.role, skeleton->plan), is_limb(label.role) ? 0 : number);
    return name;
}

static bool is_leaf(const marrow_skeleton *skeleton, int joint)
{
    for (int j = joint + 1; j < skeleton->joint_count; j++) {
        if (skeleton->parents[j] == joint)
            return false;
    }
    return true;
}

static bool is_twist(const marrow_skeleton *skeleton, int joint)
{
    marrow_role above = skeleton->labels[skeleton->parents[joint]].role;
    return marrow_role_bone_type(above) == MARROW_BONE_IK && above != MARROW_ROLE_HAND &&
           above != MARROW_ROLE_FOOT && is_leaf(skeleton, joint);
}

/* Helpers and tips are named for the joint that they belong to. */
static stem stem_of(const marrow_skeleton *skeleton, int joint)
{
    int owner = joint, finger = marrow_metacarpal_finger(skeleton, joint);
    while (skeleton->parents[owner] >= 0 && (skeleton->labels[owner].role == MARROW_ROLE_HELPER ||
                                             skeleton->labels[owner].role == MARROW_ROLE_TIP))
        owner = skeleton->parents[owner];
    marrow_joint_label label = skeleton->labels[finger >= 0 ? finger : owner], second = label;
    stem name = chain_stem(skeleton, label);
    /* Every humanoid and quadruped has a "spine" and a "neck", however many follow them. */
    bool is_standard = label.role == MARROW_ROLE_SPINE || label.role == MARROW_ROLE_NECK;
    second.index = 1;
    if (finger >= 0)
        append(&name, "_metacarpal", 0);
    else if (label.index || (!is_standard && marrow_skeleton_find(skeleton, second) >= 0))
        append(&name, "_", label.index + 1);
    if (finger < 0 && owner != joint)
        append(&name,
               skeleton->labels[joint].role == MARROW_ROLE_TIP ? "_end"
               : is_twist(skeleton, joint)                     ? "_twist"
                                                               : "_helper",
               0);
    return name;
}

static bool is_taken(const marrow_skeleton *skeleton, const char *name)
{
    for (int j = 0; j < skeleton->joint_count; j++) {
        if (skeleton->names[j] && marrow_text_equal_fold(skeleton->names[j], name))
            return true;
    }
    return false;
}

/* Names the joints that have none. */
static marrow_status name_the_rest(marrow_arena *arena, marrow_skeleton *skeleton)
{
    for (int j = 0; j < skeleton->joint_count; j++) {
        if (skeleton->names[j])
            continue;
        const stem first = stem_of(skeleton, j);
        stem name;
        int copy = 1;
        do {
            name = first;
            if (copy > 1)
                append(&name, "_", copy);
            append(&name, suffixes[skeleton->labels[j].side], 0);
            copy++;
        } while (is_taken(skeleton, name.text));
        MARROW_FORMAT(arena, skeleton->names[j], "%s", name.text);
    }
    return MARROW_OK;
}

marrow_status marrow_skeleton_name(marrow_arena *arena, marrow_skeleton *skeleton, const bool *keep)
{
    for (int j = 0; j < skeleton->joint_count; j++) {
        if (!keep || !keep[j])
            skeleton->names[j] = NULL;
    }
    for (int j = skeleton->joint_count - 1; j >= 0; j--) {
        const char *name = skeleton->names[j];
        skeleton->names[j] = NULL;
        if (name && *name && !is_taken(skeleton, name))
            skeleton->names[j] = name;
    }
    return name_the_rest(arena, skeleton);
}

/* Unreal's own: "lowerarm_twist_01_l". */
static marrow_bone_name name_unreal_twist(const marrow_skeleton *skeleton, int joint)
{
    marrow_bone_name name = {""};
    int parent = skeleton->parents[joint];
    if (skeleton->labels[joint].role != MARROW_ROLE_HELPER || parent < 0 ||
        !is_twist(skeleton, joint))
        return name;
    marrow_bone_name limb = marrow_humanoid_name(skeleton, parent, MARROW_SCHEME_UNREAL);
    int length = (int)strlen(limb.text) - 2, number = 1;
    for (int j = parent + 1; j < joint; j++)
        number += skeleton->parents[j] == parent &&
                  skeleton->labels[j].role == MARROW_ROLE_HELPER && is_leaf(skeleton, j);
    if (length > 0)
        snprintf(name.text, sizeof name.text, "%.*s_twist_%02d%.2s", int_min(length, 16), limb.text,
                 number, limb.text + length);
    return name;
}

marrow_status marrow_skeleton_name_as(marrow_arena *arena, marrow_skeleton *skeleton,
                                      marrow_scheme scheme)
{
    const char **old = skeleton->names;
    MARROW_ALLOCATE(arena, skeleton->names, skeleton->joint_count);
    for (int j = 0; j < skeleton->joint_count; j++) {
        marrow_bone_name name = marrow_humanoid_name(skeleton, j, scheme);
        if (!*name.text && scheme == MARROW_SCHEME_UNREAL)
            name = name_unreal_twist(skeleton, j);
        if (*name.text && !is_taken(skeleton, name.text))
            MARROW_FORMAT(arena, skeleton->names[j], "%s", name.text);
    }
    for (int j = 0; j < skeleton->joint_count; j++) {
        bool is_named_for_another = skeleton->labels[j].role == MARROW_ROLE_SPINE ||
                                    skeleton->labels[j].role == MARROW_ROLE_NECK;
        if (!skeleton->names[j] && old[j] && !is_named_for_another && !is_taken(skeleton, old[j]))
            skeleton->names[j] = old[j];
    }
    return name_the_rest(arena, skeleton);
}

/* Takes `word` off the front of `*text`, and then a number if there is one: 0 for none. */
static bool take(const char **text, const char *word, int *number)
{
    size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0)
        return false;
    char *end = NULL;
    const char *rest = *text + length;
    long value = *rest >= '1' && *rest <= '9' ? strtol(rest, &end, 10) : 0;
    rest = end ? end : rest;
    if (value > UINT8_MAX || (*rest && *rest != '_'))
        return false;
    *number = (int)value;
    *text = rest;
    return true;
}

static uint8_t from_zero(int number)
{
    return (uint8_t)int_max(number - 1, 0);
}

/* The word of a role, as chain_stem writes it. */
static bool take_role(const char **text, marrow_joint_label *label)
{
    int number = 0;
    for (int digit = 0; digit < MARROW_FINGERS; digit++) {
        if (take(text, fingers[digit], &number)) {
            *label = (marrow_joint_label){MARROW_ROLE_FINGER, 0, label->limb, digit, 0};
            return true;
        }
    }
    static const struct {
        const char *word;
        marrow_role role;
    } digits[] = {{"toe", MARROW_ROLE_TOES},
                  {"finger", MARROW_ROLE_FINGER},
                  {"wing_finger", MARROW_ROLE_WING_FINGER}};
    for (size_t i = 0; i < sizeof digits / sizeof *digits; i++) {
        if (take(text, digits[i].word, &number)) {
            *label = (marrow_joint_label){digits[i].role, 0, label->limb, from_zero(number), 0};
            return true;
        }
    }
    for (int role = MARROW_ROLE_ROOT; role < MARROW_ROLE_COUNT; role++) {
        if (take(text, word_for((marrow_role)role, MARROW_BODY_BIPED), &number) ||
            take(text, word_for((marrow_role)role, MARROW_BODY_FISH), &number)) {
            label->role = (uint8_t)role;
            label->limb = number ? from_zero(number) : label->limb;
            return true;
        }
    }
    return false;
}

static marrow_joint_label read_name(const char *text, marrow_body_plan *plan)
{
    marrow_joint_label label = {0}, none = {0};
    int number = 0;
    bool is_front = take(&text, "front", &number);
    bool is_four = is_front || take(&text, "hind", &number);
    if (is_four || take(&text, "arm", &number) || take(&text, "leg", &number))
        text += *text == '_';
    label.limb = from_zero(number);
    if (!take_role(&text, &label))
        return none;
    if (is_front && marrow_role_is_leg(label.role))
        label.role -= MARROW_ROLE_PELVIS - MARROW_ROLE_CLAVICLE;
    if (text[0] == '_' && text[1] >= '1' && text[1] <= '9' && take(&text, "_", &number) &&
        marrow_role_is_chain(label.role))
        label.index = from_zero(number);
    bool is_tip = take(&text, "_end", &number);
    if (is_tip || take(&text, "_twist", &number) || take(&text, "_helper", &number) ||
        take(&text, "_metacarpal", &number))
        label = (marrow_joint_label){.role = is_tip ? MARROW_ROLE_TIP : MARROW_ROLE_HELPER};
    take(&text, "_", &number);
    for (int side = 0; side < MARROW_SIDE_COUNT; side++) {
        label.side = (uint8_t)side;
        if (strcmp(text, suffixes[side]) != 0)
            continue;
        *plan = is_four ? MARROW_BODY_QUADRUPED : *plan;
        return label;
    }
    return none;
}

bool marrow_names_read(const marrow_skeleton *skeleton, marrow_joint_label *labels,
                       marrow_body_plan *plan)
{
    marrow_body_plan named_plan = *plan;
    int count = 0, hips = 0;
    for (int j = 0; j < skeleton->joint_count; j++) {
        labels[j] = read_name(skeleton->names[j], &named_plan);
        count += labels[j].role != MARROW_ROLE_OTHER;
        hips += labels[j].role == MARROW_ROLE_HIPS;
    }
    /* Artists use the same words, but hardly for every joint of a limb. */
    bool is_ours = hips == 1 && 4 * count >= 3 * skeleton->joint_count;
    for (int j = 0; j < skeleton->joint_count; j++) {
        int parent = skeleton->parents[j];
        is_ours &= parent < 0 || !is_limb(labels[j].role) || labels[parent].role;
        is_ours &= !is_limb(labels[j].role) || labels[j].side;
        if (labels[j].role == MARROW_ROLE_WING && named_plan == MARROW_BODY_QUADRUPED)
            named_plan = MARROW_BODY_DRAGON;
    }
    if (is_ours)
        *plan = named_plan;
    else
        memset(labels, 0, (size_t)skeleton->joint_count * sizeof *labels);
    return is_ours;
}
