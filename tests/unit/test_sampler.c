/* Each control of the sampler gives the shares that its definition says. */
#include "skeleton/sampler.h"

#include <math.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    CHOICES = 5,
    DRAWS = 20000
};

static const float odds[CHOICES] = {0.1f, 0.4f, 0, 0.3f, 0.2f};

static marrow_sampler drawing(void)
{
    marrow_sampler sampler = MARROW_GREEDY;
    sampler.sample = true;
    return sampler;
}

/* `expected` need not sum to 1. */
static void assert_shares(marrow_sampler sampler, const int *repeats, const float *expected)
{
    float logits[CHOICES], total = 0;
    int counts[CHOICES] = {0};
    for (int c = 0; c < CHOICES; c++) {
        logits[c] = logf(odds[c]) + 100;
        total += expected[c];
    }
    for (int i = 0; i < DRAWS; i++)
        counts[marrow_sampler_pick(&sampler, logits, repeats, CHOICES)]++;
    for (int c = 0; c < CHOICES; c++) {
        assert_true(fabsf((float)counts[c] / DRAWS - expected[c] / total) < 0.015f);
        assert_int_equal(counts[c] > 0, expected[c] > 0);
    }
}

static void draws_follow_the_odds_and_greed_takes_the_best(void **state)
{
    (void)state;
    assert_shares(drawing(), NULL, odds);
    assert_shares(MARROW_GREEDY, NULL, (float[]){0, 1, 0, 0, 0});
}

static void half_the_temperature_squares_the_odds(void **state)
{
    (void)state;
    marrow_sampler sampler = drawing();
    sampler.temperature = 0.5f;
    assert_shares(sampler, NULL, (float[]){1, 16, 0, 9, 4});
}

static void top_p_applies_to_what_top_k_leaves(void **state)
{
    (void)state;
    marrow_sampler sampler = drawing();
    sampler.top_p = 0.75f;
    assert_shares(sampler, NULL, (float[]){0, 4, 0, 3, 2});
    sampler.top_k = 3;
    assert_shares(sampler, NULL, (float[]){0, 4, 0, 3, 0});
    sampler.top_p = 1;
    assert_shares(sampler, NULL, (float[]){0, 4, 0, 3, 2});
    sampler.top_k = 99;
    assert_shares(sampler, NULL, odds);
    sampler.top_p = 0;
    assert_shares(sampler, NULL, (float[]){0, 1, 0, 0, 0});
}

static void the_penalty_divides_the_odds_for_each_repeat(void **state)
{
    (void)state;
    const int repeats[CHOICES] = {0, 2, 0, 0, 1};
    marrow_sampler sampler = drawing();
    assert_shares(sampler, repeats, odds);
    sampler.repetition_penalty = 2;
    assert_shares(sampler, repeats, (float[]){1, 1, 0, 3, 1});
    sampler.sample = false;
    assert_shares(sampler, repeats, (float[]){0, 0, 0, 1, 0});
}

static void equal_choices_share_and_none_gives_minus_one(void **state)
{
    (void)state;
    marrow_sampler sampler = drawing();
    int accepted = 0;
    for (int i = 0; i < DRAWS; i++)
        accepted += marrow_sampler_accept(&sampler, 0);
    assert_in_range(accepted, DRAWS * 48 / 100, DRAWS * 52 / 100);
    assert_int_equal(marrow_sampler_pick(&sampler, (float[]){-INFINITY, NAN}, NULL, 2), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_follow_the_odds_and_greed_takes_the_best),
        cmocka_unit_test(half_the_temperature_squares_the_odds),
        cmocka_unit_test(top_p_applies_to_what_top_k_leaves),
        cmocka_unit_test(the_penalty_divides_the_odds_for_each_repeat),
        cmocka_unit_test(equal_choices_share_and_none_gives_minus_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
