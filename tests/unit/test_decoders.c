/* Whatever the networks say, the decoders write a valid tree, and the cap keeps it one. */
#include "dataset/creature.h"
#include "skeleton/cap.h"
#include "skeleton/spanning.h"
#include "skeleton/tokens.h"
#include "skeleton/tokens_net.h"

#include <stdlib.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define OK(call) assert_int_equal(call, MARROW_OK)

typedef struct fixture {
    marrow_arena arena;
    marrow_random random;
    marrow_shape shape;       /* Of the person. */
    marrow_skeleton skeleton; /* Its own, in shape space. */
    marrow_reading reading;
    marrow_sampler sampler;
    marrow_decoding decoding;
    marrow_vote votes[MARROW_POINTS][MARROW_VOTE_KINDS];
    marrow_slot_reading slots[MARROW_SLOTS];
    marrow_candidate candidates[MARROW_MOST_CANDIDATES];
    float part_odds[MARROW_POINTS * MARROW_PART_COUNT], plan_odds[MARROW_BODY_COUNT];
} fixture;

static int set_up(void **state)
{
    static fixture f;
    marrow_creature person;
    marrow_stance stance = {.up = MARROW_AXIS_POSITIVE_Y, .forward = MARROW_AXIS_POSITIVE_Z};
    OK(marrow_creature_generate(&f.arena, MARROW_CREATURE_PERSON, 0, &person));
    OK(marrow_shape_prepare_surface(&f.arena, &person.rig.mesh, stance, 5000, &f.shape, NULL));
    OK(marrow_shape_prepare_volume(&f.arena, &f.shape));
    OK(marrow_skeleton_transform(&f.arena, &person.rig.skeleton, f.shape.from_world, &f.skeleton));
    f.reading = (marrow_reading){.votes = f.votes,
                                 .part_odds = f.part_odds,
                                 .plan_odds = f.plan_odds,
                                 .candidates = f.candidates,
                                 .slots = f.slots};
    f.decoding = (marrow_decoding){
        .arena = &f.arena, .shape = &f.shape, .reading = &f.reading, .sampler = &f.sampler};
    *state = &f;
    return 0;
}

static int tear_down(void **state)
{
    marrow_arena_release(&((fixture *)*state)->arena);
    return 0;
}

static marrow_vote random_vote(fixture *f, float spread)
{
    marrow_vote vote = {.doubt = marrow_random_range(&f->random, 0.002f, 0.2f)};
    for (int axis = 0; axis < 3; axis++)
        vote.position.v[axis] = marrow_random_range(&f->random, -spread, spread);
    return vote;
}

/* Some trials have every vote in one place. */
static void randomise(fixture *f, int trial)
{
    float spread = trial % 7 == 6 ? 0 : 0.5f;
    for (int p = 0; p < MARROW_POINTS; p++) {
        for (int kind = 0; kind < MARROW_VOTE_KINDS; kind++)
            f->votes[p][kind] = random_vote(f, spread);
    }
    for (int s = 0; s < MARROW_SLOTS; s++)
        f->slots[s] = (marrow_slot_reading){.vote = random_vote(f, spread),
                                            .presence = marrow_random_range(&f->random, -9, 9)};
    for (int i = 0; i < MARROW_POINTS * MARROW_PART_COUNT; i++)
        f->part_odds[i] = marrow_random_range(&f->random, 0, 2.0f / MARROW_PART_COUNT);
    f->reading.symmetric = trial % 2;
    f->reading.candidate_count = 1 + marrow_random_index(&f->random, MARROW_MOST_CANDIDATES);
    for (int c = 0; c < f->reading.candidate_count; c++) {
        vec3 position = random_vote(f, spread).position;
        int side = (position.x > 0.1f) - (position.x < -0.1f);
        f->candidates[c] = (marrow_candidate){position, 0.01f, c % MARROW_PART_COUNT, side};
    }
    f->sampler = MARROW_GREEDY;
    f->sampler.sample = trial % 5 > 0;
    f->sampler.temperature = marrow_random_range(&f->random, 0.2f, 10);
    f->sampler.random.state = (uint64_t)trial;
    f->decoding.detail = marrow_random_range(&f->random, 0, 1);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const marrow_array *)a)->name, ((const marrow_array *)b)->name);
}

/* Of one layer. The biases make END and BRANCH anything from rare to certain. */
static void random_weights(fixture *f, marrow_safetensors *file)
{
    enum {
        W = 64,
        P = 24,
        TOKENS = MARROW_TOKENS,
        TAGS = MARROW_TOKEN_TAGS
    };
    static const struct {
        const char *name;
        int rows, columns;
    } shapes[] = {{"fed.weight", TOKENS, W},
                  {"chosen.weight", TOKENS, W},
                  {"parent.weight", TOKENS, W},
                  {"state.weight", W, 18 + 2 * TAGS},
                  {"place.weight", W, 8 + TAGS},
                  {"norm.weight", 1, W},
                  {"token_head.weight", TOKENS, W},
                  {"token_head.bias", 1, TOKENS},
                  {"layers.0.norm.weight", 1, W},
                  {"layers.0.second_norm.weight", 1, W},
                  {"layers.0.query.weight", W, W},
                  {"layers.0.key.weight", W, W},
                  {"layers.0.value.weight", W, W},
                  {"layers.0.out.weight", W, W},
                  {"layers.0.up.weight", W, W},
                  {"layers.0.down.weight", W, W},
                  {"place_pointer.query.weight", 2 * P, W},
                  {"place_pointer.key.weight", 2 * P, W},
                  {"place_pointer.pair.weight", P, 9},
                  {"place_pointer.out.weight", 1, P},
                  {"parent_pointer.query.weight", 2 * P, W},
                  {"parent_pointer.key.weight", 2 * P, W},
                  {"parent_pointer.pair.weight", P, 5},
                  {"parent_pointer.out.weight", 1, P}};
    enum {
        COUNT = sizeof shapes / sizeof *shapes
    };
    static marrow_array arrays[COUNT];
    static marrow_note layers = {"layers", "1"};
    for (int a = 0; a < COUNT; a++) {
        int count = shapes[a].rows * shapes[a].columns;
        float *values = marrow_arena_allocate(&f->arena, (size_t)count, sizeof *values);
        assert_non_null(values);
        for (int i = 0; i < count; i++)
            values[i] = marrow_random_range(&f->random, -0.5f, 0.5f);
        if (strcmp(shapes[a].name, "token_head.bias") == 0) {
            values[MARROW_TOKEN_END] = marrow_random_range(&f->random, -20, 4);
            values[MARROW_TOKEN_BRANCH] = marrow_random_range(&f->random, -4, 20);
        }
        arrays[a] = (marrow_array){
            shapes[a].name, MARROW_F32, 2, {shapes[a].rows, shapes[a].columns}, values};
    }
    qsort(arrays, COUNT, sizeof *arrays, compare_names);
    *file = (marrow_safetensors){arrays, COUNT, &layers, 1};
}

static void write_with_random_weights(fixture *f, marrow_proposal *proposal)
{
    marrow_safetensors weights;
    marrow_nn *nn;
    random_weights(f, &weights);
    OK(marrow_nn_create(NULL, &weights, "random weights", &nn, NULL));
    OK(marrow_propose_tokens(&f->decoding, nn, proposal));
    marrow_nn_free(nn);
}

/* Returns how many joints it has once it is mirrored. */
static int assert_valid_tree(const marrow_proposal *proposal)
{
    int count = 0;
    assert_true(proposal->joint_count > 0);
    assert_int_equal(proposal->joints[0].parent, -1);
    for (int j = 0; j < proposal->joint_count; j++) {
        const marrow_proposed_joint *joint = &proposal->joints[j];
        assert_true(j == 0 || (joint->parent >= 0 && joint->parent < j));
        assert_true(vec3_is_finite(joint->position) && vec3_is_finite(joint->aim));
        count += proposal->mirrored && joint->side ? 2 : 1;
        if (proposal->mirrored && joint->side)
            assert_true(j > 0 && joint->side == 1 && joint->position.x > 0);
        else if (proposal->mirrored && j > 0)
            assert_int_equal(proposal->joints[joint->parent].side, 0);
    }
    return count;
}

static void random_weights_write_only_valid_trees(void **state)
{
    fixture *f = *state;
    int fewest = MARROW_MOST_TOKEN_JOINTS, most = 0;
    for (int trial = 0; trial < 60; trial++) {
        marrow_proposal proposal = {0};
        randomise(f, trial);
        write_with_random_weights(f, &proposal);
        assert_valid_tree(&proposal);
        assert_int_equal(proposal.mirrored, f->reading.symmetric);
        fewest = int_min(fewest, proposal.joint_count);
        most = int_max(most, proposal.joint_count);
    }
    assert_int_equal(fewest, 1);
    assert_int_equal(most, MARROW_MOST_TOKEN_JOINTS);
}

static void a_prefix_is_kept_and_gains_chains(void **state)
{
    fixture *f = *state;
    int gained = 0;
    for (int trial = 0; trial < 20; trial++) {
        marrow_proposal proposal;
        marrow_proposed_joint before[MARROW_MOST_CANDIDATES];
        randomise(f, trial);
        OK(marrow_propose_spanning(&f->decoding, &proposal));
        int count = proposal.joint_count;
        memcpy(before, proposal.joints, (size_t)count * sizeof *before);
        write_with_random_weights(f, &proposal);
        assert_valid_tree(&proposal);
        assert_true(proposal.joint_count >= count);
        assert_memory_equal(before, proposal.joints, (size_t)count * sizeof *before);
        gained += proposal.joint_count - count;
    }
    assert_true(gained > 0);
}

static void any_spanning_tree_is_valid_at_every_cap(void **state)
{
    fixture *f = *state;
    for (int trial = 0; trial < 14; trial++) {
        marrow_proposal proposal;
        randomise(f, trial);
        OK(marrow_propose_spanning(&f->decoding, &proposal));
        for (int most = assert_valid_tree(&proposal); most > 0; most--) {
            marrow_proposal_cap(&proposal, most);
            assert_in_range(assert_valid_tree(&proposal), most - proposal.mirrored, most);
        }
    }
}

/* What a perfect point network would say of the person. */
static void vote_truly(fixture *f)
{
    const marrow_skeleton *truth = &f->skeleton;
    for (int p = 0; p < MARROW_POINTS; p++) {
        int child = 1 + p % (truth->joint_count - 1), joint = truth->parents[child];
        f->votes[p][MARROW_VOTE_HEAD].position = truth->positions[joint];
        f->votes[p][MARROW_VOTE_TAIL].position = truth->positions[child];
        f->votes[p][MARROW_VOTE_PARENT].position =
            truth->positions[int_max(truth->parents[joint], 0)];
    }
    for (int j = 0; j < truth->joint_count; j++) {
        vec3 position = truth->positions[j];
        f->candidates[j] = (marrow_candidate){position, 0.02f, MARROW_PART_OTHER,
                                              (position.x > 0.005f) - (position.x < -0.005f)};
    }
    f->reading.candidate_count = truth->joint_count;
    f->reading.symmetric = true;
    f->slots[MARROW_SLOT_HIPS].vote.position = truth->positions[0];
    f->sampler = MARROW_GREEDY;
    f->decoding.detail = 1;
}

static int true_joint_at(const fixture *f, vec3 position)
{
    for (int j = 0; j < f->skeleton.joint_count; j++) {
        if (vec3_distance(f->skeleton.positions[j], position) < 1e-4f)
            return j;
    }
    return -1;
}

static void true_votes_give_the_true_tree(void **state)
{
    fixture *f = *state;
    marrow_proposal proposal;
    vote_truly(f);
    OK(marrow_propose_spanning(&f->decoding, &proposal));
    assert_int_equal(assert_valid_tree(&proposal), f->skeleton.joint_count);
    int right = 0;
    for (int j = 1; j < proposal.joint_count; j++) {
        int joint = true_joint_at(f, proposal.joints[j].position);
        assert_true(joint > 0);
        right += f->skeleton.parents[joint] ==
                 true_joint_at(f, proposal.joints[proposal.joints[j].parent].position);
    }
    assert_true(right >= proposal.joint_count - 2);
}

static void the_cap_thins_limbs_before_it_drops_one(void **state)
{
    fixture *f = *state;
    marrow_proposal proposal;
    vote_truly(f);
    OK(marrow_propose_spanning(&f->decoding, &proposal));
    marrow_proposal_cap(&proposal, 11);
    int limbs = 0;
    for (int j = 1; j < proposal.joint_count; j++)
        limbs += proposal.joints[j].side && !proposal.joints[proposal.joints[j].parent].side;
    assert_int_equal(limbs, 2);
}

static void controls_out_of_range_are_refused(void **state)
{
    (void)state;
    static const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    static const char *const names[] = {"max_bones",   "decoder", "detail", "repetition_penalty",
                                        "temperature", "top_k",   "top_p",  "candidates",
                                        "pick"};
    enum {
        COUNT = sizeof names / sizeof *names
    };
    marrow_rig_options options[COUNT];
    for (int i = 0; i < COUNT; i++)
        marrow_rig_options_init(&options[i], sizeof options[i]);
    options[0].max_bones = -1;
    options[1].decoder = (marrow_decoder)4;
    options[2].detail = NAN;
    options[3].repetition_penalty = 0;
    options[4].temperature = 0;
    options[5].top_k = -2;
    options[6].top_p = 1.5f;
    options[7].candidates = 0;
    options[8].pick = (marrow_pick)2;
    marrow_asset *asset;
    marrow_error error;
    OK(marrow_asset_create(corners, 3, (const uint32_t[]){0, 1, 2}, 1, &asset, NULL));
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(marrow_asset_rig(NULL, asset, &options[i], &error), MARROW_BAD_ARGUMENT);
        assert_non_null(strstr(error.message, names[i]));
    }
    marrow_asset_free(asset);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_weights_write_only_valid_trees),
        cmocka_unit_test(a_prefix_is_kept_and_gains_chains),
        cmocka_unit_test(any_spanning_tree_is_valid_at_every_cap),
        cmocka_unit_test(true_votes_give_the_true_tree),
        cmocka_unit_test(the_cap_thins_limbs_before_it_drops_one),
        cmocka_unit_test(controls_out_of_range_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
