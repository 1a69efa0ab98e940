/* Labelling skeletons: the same joint gets the same role, whatever it is called. */
#include "anatomy/label.h"
#include "anatomy/words.h"
#include "core/random.h"
#include "dataset/creature.h"

#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    MOST_JOINTS = 96
};

/* A joint at x > 0, or with a parent that is, gets a mirror image. */
typedef struct sketch {
    const char *name;
    int parent;
    float x, y, z;
    marrow_role role;
} sketch;

typedef struct body {
    int count, parents[MOST_JOINTS];
    vec3 positions[MOST_JOINTS];
    const char *names[MOST_JOINTS];
    marrow_role roles[MOST_JOINTS];
    marrow_joint_label labels[MOST_JOINTS];
} body;

#define ROLE(name) MARROW_ROLE_##name

static const sketch human[] = {
    {"mixamorig:Hips", -1, 0, 1.0f, 0, ROLE(HIPS)},
    {"mixamorig:Spine", 0, 0, 1.12f, 0, ROLE(SPINE)},
    {"mixamorig:Spine1", 1, 0, 1.3f, 0, ROLE(CHEST)},
    {"mixamorig:Neck", 2, 0, 1.52f, 0, ROLE(NECK)},
    {"mixamorig:Head", 3, 0, 1.62f, 0, ROLE(HEAD)},
    {"mixamorig:LeftShoulder", 2, 0.05f, 1.46f, 0, ROLE(CLAVICLE)},
    {"mixamorig:LeftArm", 5, 0.18f, 1.45f, 0, ROLE(UPPER_ARM)},
    {"mixamorig:LeftForeArm", 6, 0.46f, 1.45f, -0.02f, ROLE(FOREARM)},
    {"mixamorig:LeftHand", 7, 0.72f, 1.45f, 0, ROLE(HAND)},
    {"mixamorig:LeftHandIndex1", 8, 0.82f, 1.45f, 0.02f, ROLE(FINGER)},
    {"mixamorig:LeftHandIndex2", 9, 0.86f, 1.45f, 0.02f, ROLE(FINGER)},
    {"mixamorig:LeftHandThumb1", 8, 0.75f, 1.44f, 0.04f, ROLE(FINGER)},
    {"mixamorig:LeftUpLeg", 0, 0.1f, 0.95f, 0, ROLE(THIGH)},
    {"mixamorig:LeftLeg", 12, 0.1f, 0.52f, 0.02f, ROLE(SHIN)},
    {"mixamorig:LeftFoot", 13, 0.1f, 0.09f, 0, ROLE(FOOT)},
    {"mixamorig:LeftToeBase", 14, 0.1f, 0.02f, 0.14f, ROLE(TOES)},
    {0},
};

/* Rooted at the chest, with the hock called a foot and the front legs called legs. */
static const sketch dog[] = {
    {"torso", -1, 0, 0.5f, 0.2f, ROLE(CHEST)},
    {"back", 0, 0, 0.52f, 0, ROLE(SPINE)},
    {"pelvis", 1, 0, 0.52f, -0.25f, ROLE(HIPS)},
    {"tail", 2, 0, 0.54f, -0.35f, ROLE(TAIL)},
    {"tail.001", 3, 0, 0.54f, -0.5f, ROLE(TAIL)},
    {"neck", 0, 0, 0.56f, 0.32f, ROLE(NECK)},
    {"skull", 5, 0, 0.68f, 0.42f, ROLE(HEAD)},
    {"leg_1.L", 2, 0.08f, 0.48f, -0.27f, ROLE(THIGH)},
    {"leg_2.L", 7, 0.08f, 0.32f, -0.2f, ROLE(SHIN)},
    {"foot.L", 8, 0.08f, 0.17f, -0.33f, ROLE(HOCK)},
    {"toe.L", 9, 0.08f, 0.03f, -0.32f, ROLE(FOOT)},
    {"leg_3.L", 0, 0.08f, 0.42f, 0.27f, ROLE(UPPER_ARM)},
    {"leg_4.L", 11, 0.08f, 0.29f, 0.21f, ROLE(FOREARM)},
    {"leg_5.L", 12, 0.08f, 0.12f, 0.23f, ROLE(CARPUS)},
    {"leg_6.L", 13, 0.08f, 0.03f, 0.24f, ROLE(HAND)},
    {0},
};

/* As exported from a game: a floor root, twist bones in and beside the chain, a foot on a control,
 * and things that hang from the body. */
static const sketch hero[] = {
    {"root", -1, 0, 0, 0, ROLE(ROOT)},
    {"pelvis", 0, 0, 1.0f, 0, ROLE(HIPS)},
    {"spine_01", 1, 0, 1.3f, 0, ROLE(CHEST)},
    {"head", 2, 0, 1.6f, 0, ROLE(HEAD)},
    {"ponytail", 3, 0, 1.7f, -0.1f, ROLE(HAIR)},
    {"joint7", 4, 0, 1.5f, -0.2f, ROLE(HAIR)},
    {"eye_l", 3, 0.05f, 1.68f, 0.08f, ROLE(EYE)},
    {"eyelid_l", 3, 0.05f, 1.69f, 0.08f, ROLE(FACE)},
    {"jaw", 3, 0, 1.61f, 0.03f, ROLE(JAW)},
    {"upperarm_l", 2, 0.18f, 1.45f, 0, ROLE(UPPER_ARM)},
    {"upperarm_twist_l", 9, 0.32f, 1.45f, 0, ROLE(HELPER)},
    {"lowerarm_l", 10, 0.46f, 1.45f, 0, ROLE(FOREARM)},
    {"lowerarm_twist_l", 11, 0.6f, 1.45f, 0, ROLE(HELPER)},
    {"hand_l", 11, 0.72f, 1.45f, 0, ROLE(HAND)},
    {"thigh_l", 1, 0.1f, 0.95f, 0, ROLE(THIGH)},
    {"calf_l", 14, 0.1f, 0.52f, 0.02f, ROLE(SHIN)},
    {"foot_l", 0, 0.1f, 0.09f, 0, ROLE(FOOT)},
    {"Skirt", 1, 0, 0.95f, 0.12f, ROLE(SKIRT)},
    {"Cape", 2, 0, 1.45f, -0.12f, ROLE(CAPE)},
    {0},
};

static int add_joint(body *b, const sketch *joint, int parent, float side)
{
    b->parents[b->count] = parent;
    b->positions[b->count] = VEC3(side * joint->x, joint->y, joint->z);
    b->names[b->count] = joint->name;
    b->roles[b->count] = joint->role;
    return b->count++;
}

/* The mirror images keep their names, so a name's side is wrong for half of the joints. */
static body draw(const sketch *joints)
{
    body b = {0};
    int images[MOST_JOINTS] = {0};
    for (int j = 0; joints[j].name; j++)
        images[j] = add_joint(&b, &joints[j], joints[j].parent, 1);
    for (int j = 0; joints[j].name; j++) {
        if (joints[j].x > 0)
            images[j] = add_joint(&b, &joints[j], images[joints[j].parent], -1);
    }
    return b;
}

static marrow_body_plan label_body(body *b, marrow_body_plan plan)
{
    marrow_rig rig = {.skeleton = {.joint_count = b->count,
                                   .parents = b->parents,
                                   .positions = b->positions,
                                   .names = b->names}};
    assert_int_equal(marrow_anatomy_label(&rig, &plan, b->labels), MARROW_OK);
    return plan;
}

static void check_roles(const body *b)
{
    for (int j = 0; j < b->count; j++) {
        if (b->labels[j].role != b->roles[j])
            fail_msg("joint %d, %s, is %s, not %s", j, b->names[j],
                     marrow_role_name(b->labels[j].role), marrow_role_name(b->roles[j]));
    }
}

static void names_are_read_in_any_style(void **state)
{
    (void)state;
    const char *thighs[] = {"mixamorig:LeftUpLeg", "DEF-thigh.L.001", "upperleg_r",
                            "Bip01 R Thigh",       "LizardLLegThigh", "FEMUR_LEFT"};
    for (size_t i = 0; i < sizeof thighs / sizeof *thighs; i++)
        assert_int_equal(marrow_words_read(thighs[i]), WORD_SIDE | WORD_LEG | WORD_UPPER);
    assert_int_equal(marrow_words_read("forearm"), WORD_ARM | WORD_LOWER);
    assert_int_equal(marrow_words_read("forehead"), WORD_FACE);
    const char *silent[] = {
        "Armature", "Bear",  "Rear",         "Bone.012",
        "",         "head:", "\xE9\xA0\xAD", "headheadheadheadheadheadheadheadhead"};
    for (size_t i = 0; i < sizeof silent / sizeof *silent; i++)
        assert_int_equal(marrow_words_read(silent[i]), 0);
}

static void the_vocabulary_is_whole_and_keeps_its_numbers(void **state)
{
    (void)state;
    for (marrow_role a = 0; a < MARROW_ROLE_COUNT; a++) {
        for (marrow_role b = 0; b < a; b++)
            assert_string_not_equal(marrow_role_name(a), marrow_role_name(b));
        assert_non_null(marrow_part_name(marrow_role_part(a)));
    }
    for (int plan = 0; plan < MARROW_BODY_COUNT; plan++)
        assert_int_equal(marrow_body_plan_parse(marrow_body_plan_name(plan)), plan);
    assert_int_equal(marrow_body_plan_parse("Dragon"), 6);
    assert_int_equal(marrow_body_plan_parse("centaur"), MARROW_BODY_UNKNOWN);
    assert_string_equal(marrow_role_name(15), "upper_arm");
    assert_string_equal(marrow_role_name(29), "tail");
    assert_string_equal(marrow_part_name(13), "thigh");
    assert_string_equal(marrow_bone_type_name(marrow_role_bone_type(ROLE(HAIR))), "spring");
    assert_string_equal(marrow_side_name(marrow_side_mirror(MARROW_SIDE_LEFT)), "right");
}

static void sides_come_from_places_and_chains_are_numbered(void **state)
{
    (void)state;
    body b = draw(human);
    assert_int_equal(label_body(&b, MARROW_BODY_UNKNOWN), MARROW_BODY_BIPED);
    check_roles(&b);
    for (int j = 0; j < b.count; j++) {
        float x = b.positions[j].x;
        assert_int_equal(b.labels[j].side, x > 0   ? MARROW_SIDE_LEFT
                                           : x < 0 ? MARROW_SIDE_RIGHT
                                                   : MARROW_SIDE_CENTRE);
    }
    assert_int_equal(b.labels[11].digit, 0);
    assert_int_equal(b.labels[10].digit, 1);
    assert_int_equal(b.labels[10].index, 1);
}

static void a_leg_is_divided_by_its_shape(void **state)
{
    (void)state;
    body b = draw(dog);
    assert_int_equal(label_body(&b, MARROW_BODY_UNKNOWN), MARROW_BODY_QUADRUPED);
    check_roles(&b);
}

static void names_scale_and_origin_are_not_needed(void **state)
{
    (void)state;
    const sketch *sketches[] = {human, dog};
    const marrow_body_plan plans[] = {MARROW_BODY_BIPED, MARROW_BODY_QUADRUPED};
    for (int i = 0; i < 2; i++) {
        body b = draw(sketches[i]);
        for (int j = 0; j < b.count; j++) {
            b.names[j] = "Bone";
            b.positions[j] = vec3_add_scaled(VEC3(-700, 90, 4000), b.positions[j], 250);
        }
        assert_int_equal(label_body(&b, MARROW_BODY_UNKNOWN), plans[i]);
        check_roles(&b);
    }
}

static void helpers_and_extras_leave_the_limbs_alone(void **state)
{
    (void)state;
    body b = draw(hero);
    label_body(&b, MARROW_BODY_BIPED);
    check_roles(&b);
    assert_int_equal(marrow_joint_part(b.labels, b.parents, 10), MARROW_PART_UPPER_ARM);
    assert_int_equal(marrow_joint_part(b.labels, b.parents, 12), MARROW_PART_FOREARM);
    assert_int_equal(marrow_joint_part(b.labels, b.parents, 7), MARROW_PART_HEAD);
}

static marrow_joint_label label_of(const marrow_skeleton *skeleton,
                                   const marrow_joint_label *labels, const char *name)
{
    for (int j = 0; j < skeleton->joint_count; j++) {
        if (strcmp(skeleton->names[j], name) == 0)
            return labels[j];
    }
    fail_msg("no joint is called %s", name);
    return labels[0];
}

static void creatures_are_known_by_their_meshes(void **state)
{
    (void)state;
    static const struct {
        marrow_creature_kind kind;
        marrow_body_plan plan;
        struct {
            const char *name;
            marrow_role role;
            int limb;
        } joints[4];
    } cases[] = {
        {MARROW_CREATURE_FOX,
         MARROW_BODY_QUADRUPED,
         {{"forearm_l", ROLE(FOREARM), 0},
          {"shin_r", ROLE(SHIN), 0},
          {"ear_l", ROLE(EAR), 0},
          {"tail_tip", ROLE(TIP), 0}}},
        {MARROW_CREATURE_DRAGON,
         MARROW_BODY_DRAGON,
         {{"wing_2_l", ROLE(WING), 0},
          {"hand_r", ROLE(HAND), 0},
          {"neck_2", ROLE(NECK), 0},
          {"hips", ROLE(HIPS), 0}}},
        {MARROW_CREATURE_BEETLE,
         MARROW_BODY_INSECT,
         {{"front_femur_l", ROLE(THIGH), 0},
          {"middle_tibia_r", ROLE(SHIN), 1},
          {"hind_tarsus_l", ROLE(FOOT), 2},
          {"feeler_1_l", ROLE(HORN), 0}}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        marrow_arena arena = {0};
        marrow_creature creature;
        marrow_joint_label labels[MOST_JOINTS];
        marrow_body_plan plan = MARROW_BODY_UNKNOWN;
        assert_int_equal(marrow_creature_generate(&arena, cases[i].kind, 0, &creature), MARROW_OK);
        assert_in_range(creature.rig.skeleton.joint_count, 1, MOST_JOINTS);
        assert_int_equal(marrow_anatomy_label(&creature.rig, &plan, labels), MARROW_OK);
        assert_int_equal(plan, cases[i].plan);
        for (int k = 0; k < 4; k++) {
            marrow_joint_label label =
                label_of(&creature.rig.skeleton, labels, cases[i].joints[k].name);
            assert_string_equal(marrow_role_name(label.role),
                                marrow_role_name(cases[i].joints[k].role));
            assert_int_equal(label.limb, cases[i].joints[k].limb);
        }
        marrow_arena_release(&arena);
    }
}

/* Forests, with joints on a coarse grid so that many coincide or mirror each other. */
static body scramble(marrow_random *random)
{
    static const char *const names[] = {"b",     "b",     "b",          "hips", "head",   "neck",
                                        "arm_l", "leg_r", "foot_l",     "hand", "wing.L", "tail",
                                        "jaw",   "eye_l", "shoulder_r", "tip",  "fin"};
    body b = {.count = marrow_random_index(random, 40)};
    for (int j = 0; j < b.count; j++) {
        b.parents[j] =
            marrow_random_index(random, 2) ? j - 1 : marrow_random_index(random, j + 1) - 1;
        b.names[j] = names[marrow_random_index(random, sizeof names / sizeof *names)];
        for (int axis = 0; axis < 3; axis++)
            b.positions[j].v[axis] = (float)marrow_random_index(random, 5) - 2;
    }
    return b;
}

static void no_role_of_the_body_repeats_on_any_skeleton(void **state)
{
    (void)state;
    marrow_random random = {7};
    for (int round = 0; round < 1500; round++) {
        body b = scramble(&random);
        assert_in_range(label_body(&b, round % (MARROW_BODY_COUNT + 1) - 1), 0,
                        MARROW_BODY_COUNT - 1);
        for (int j = 0; j < b.count; j++) {
            marrow_role role = b.labels[j].role;
            assert_in_range(role, 0, MARROW_ROLE_COUNT - 1);
            bool is_single = role == ROLE(HIPS) || role == ROLE(CHEST) || role == ROLE(HEAD) ||
                             marrow_role_bone_type(role) == MARROW_BONE_IK;
            for (int k = 0; k < j && is_single; k++)
                assert_memory_not_equal(&b.labels[j], &b.labels[k], sizeof *b.labels);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_read_in_any_style),
        cmocka_unit_test(the_vocabulary_is_whole_and_keeps_its_numbers),
        cmocka_unit_test(sides_come_from_places_and_chains_are_numbered),
        cmocka_unit_test(a_leg_is_divided_by_its_shape),
        cmocka_unit_test(names_scale_and_origin_are_not_needed),
        cmocka_unit_test(helpers_and_extras_leave_the_limbs_alone),
        cmocka_unit_test(creatures_are_known_by_their_meshes),
        cmocka_unit_test(no_role_of_the_body_repeats_on_any_skeleton),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
