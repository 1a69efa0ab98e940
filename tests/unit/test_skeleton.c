/* The geometric skeleton of creatures whose true joints are known. */
#include "support_shapes.h"

#include "core/random.h"
#include "dataset/creature.h"
#include "skeleton/geometric.h"
#include "skin/skin.h"

#include <string.h>

static marrow_skeleton skeleton_of(marrow_arena *arena, const marrow_shape *shape)
{
    marrow_proposal proposal;
    marrow_skeleton skeleton;
    assert_int_equal(marrow_propose_geometric(NULL, arena, shape, &proposal), MARROW_OK);
    assert_int_equal(marrow_proposal_finish(arena, shape, &proposal, &skeleton), MARROW_OK);
    assert_int_equal(skeleton.parents[0], -1);
    for (int j = 1; j < skeleton.joint_count; j++) {
        assert_in_range(skeleton.parents[j], 0, j - 1);
        assert_true(vec3_is_finite(skeleton.positions[j]));
        for (int other = 0; other < j; other++)
            assert_string_not_equal(skeleton.names[j], skeleton.names[other]);
    }
    return skeleton;
}

static int count_named(const marrow_skeleton *skeleton, const char *part)
{
    int count = 0;
    for (int j = 0; j < skeleton->joint_count; j++)
        count += strstr(skeleton->names[j], part) != NULL;
    return count;
}

static vec3 joint_named(const marrow_skeleton *skeleton, const char *name)
{
    for (int j = 0; j < skeleton->joint_count; j++) {
        if (strcmp(skeleton->names[j], name) == 0)
            return skeleton->positions[j];
    }
    fail_msg("no joint is named %s", name);
    return VEC3(0, 0, 0);
}

static float distance_to_joints(const marrow_skeleton *skeleton, vec3 point)
{
    float least = FLT_MAX;
    for (int j = 0; j < skeleton->joint_count; j++)
        least = float_min(least, vec3_distance(skeleton->positions[j], point));
    return least;
}

static marrow_rig creature(marrow_arena *arena, marrow_creature_kind kind)
{
    marrow_creature made;
    assert_int_equal(marrow_creature_generate(arena, kind, 0, &made), MARROW_OK);
    return made.rig;
}

static void a_person_bends_at_the_true_joints_even_when_damaged(void **state)
{
    marrow_rig truth = creature(*state, MARROW_CREATURE_PERSON);
    const marrow_mesh meshes[] = {truth.mesh, shapes_roughen(*state, &truth.mesh)};
    static const char *const names[] = {"thigh_l",   "shin_l", "foot_l", "upper_arm_r",
                                        "forearm_r", "hand_r", "head"};
    for (int m = 0; m < 2; m++) {
        marrow_shape shape = shapes_prepare(*state, &meshes[m], 50000);
        marrow_skeleton skeleton = skeleton_of(*state, &shape);
        assert_string_equal(skeleton.names[0], "pelvis");
        for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
            vec3 expected =
                similarity_apply(shape.from_world, joint_named(&truth.skeleton, names[i]));
            float miss = vec3_distance(joint_named(&skeleton, names[i]), expected);
            if (miss > 0.05f)
                fail_msg("%s is %.3f from the true joint", names[i], (double)miss);
        }
    }
}

static void every_leg_gets_a_mirrored_chain_inside_it(void **state)
{
    const struct {
        marrow_creature_kind kind;
        int legs;
    } cases[] = {
        {MARROW_CREATURE_FOX, 4}, {MARROW_CREATURE_DRAGON, 4}, {MARROW_CREATURE_BEETLE, 6}};
    for (int c = 0; c < 3; c++) {
        marrow_rig truth = creature(*state, cases[c].kind);
        marrow_shape shape = shapes_prepare(*state, &truth.mesh, 50000);
        marrow_skeleton skeleton = skeleton_of(*state, &shape);
        assert_int_equal(count_named(&skeleton, "thigh"), cases[c].legs);
        for (int j = 0; j < skeleton.joint_count; j++) {
            vec3 joint = skeleton.positions[j];
            assert_true(marrow_volume_depth(&shape.volume, joint) > 0);
            assert_true(distance_to_joints(&skeleton, VEC3(-joint.x, joint.y, joint.z)) == 0);
        }
    }
}

static void a_lopsided_body_is_not_mirrored(void **state)
{
    marrow_mesh mesh = {0};
    shapes_add_box(*state, &mesh, VEC3(-0.4f, 0, -0.4f), VEC3(0.4f, 8, 0.4f), 3);
    shapes_add_box(*state, &mesh, VEC3(0, 6, -0.3f), VEC3(5, 6.6f, 0.3f), 3);
    shapes_add_box(*state, &mesh, VEC3(-5, 2, -0.3f), VEC3(0, 2.6f, 0.3f), 3);
    marrow_shape shape = shapes_prepare(*state, &mesh, 50000);
    marrow_skeleton skeleton = skeleton_of(*state, &shape);
    assert_true(distance_to_joints(&skeleton,
                                   similarity_apply(shape.from_world, VEC3(3.5f, 6.3f, 0))) < 0.1f);
    assert_true(distance_to_joints(
                    &skeleton, similarity_apply(shape.from_world, VEC3(-3.5f, 2.3f, 0))) < 0.1f);
}

/* Slivers, slabs and scattered blocks: nothing like a creature. */
static void any_heap_of_boxes_gets_a_tree_and_weights(void **state)
{
    marrow_random random = {11};
    for (int heap = 0; heap < 8; heap++) {
        marrow_mesh mesh = {0};
        for (int box = 0; box <= heap; box++) {
            vec3 low, high;
            for (int axis = 0; axis < 3; axis++) {
                low.v[axis] = marrow_random_range(&random, -1, 1);
                high.v[axis] = low.v[axis] + powf(marrow_random_range(&random, 0.1f, 1), 3);
            }
            shapes_add_box(*state, &mesh, low, high, 1);
        }
        marrow_shape shape = shapes_prepare(*state, &mesh, 50000);
        marrow_skeleton skeleton = skeleton_of(*state, &shape);
        marrow_skin skin;
        assert_int_equal(marrow_skin_solve(NULL, *state, &shape, &skeleton, 4, &skin), MARROW_OK);
        for (int v = 0; v < skin.vertex_count; v++)
            assert_true(fabsf(marrow_skin_total(&skin, v) - 1) < 1e-5f);
        marrow_arena_release(*state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(a_person_bends_at_the_true_joints_even_when_damaged),
        arena_test(every_leg_gets_a_mirrored_chain_inside_it),
        arena_test(a_lopsided_body_is_not_mirrored),
        arena_test(any_heap_of_boxes_gets_a_tree_and_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
