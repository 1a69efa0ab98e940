#include "skeleton/sampler.h"

#include <math.h>
#include <stddef.h>

typedef struct ballot {
    const float *logits;
    const int *repeats;
    int count;
    float penalty; /* Its logarithm. */
    float best;    /* The highest score. */
    float temperature;
} ballot;

static float score(const ballot *choices, int choice)
{
    float repeats = choices->repeats ? (float)choices->repeats[choice] : 0;
    return choices->logits[choice] - repeats * choices->penalty;
}

static double odds(const ballot *choices, int choice)
{
    return exp((double)(score(choices, choice) - choices->best) / choices->temperature);
}

/* The choice that ranks after `previous` (-1 for the first), or -1. Ties go to the lower index. */
static int next_likeliest(const ballot *choices, int previous)
{
    float limit = previous < 0 ? INFINITY : score(choices, previous), highest = -INFINITY;
    int next = -1;
    for (int c = 0; c < choices->count; c++) {
        float value = score(choices, c);
        if (value > highest && (value < limit || (value == limit && c > previous))) {
            highest = value;
            next = c;
        }
    }
    return next;
}

/* Adds up the odds from the likeliest, until they reach `enough` or `most` choices are in. */
static double add_odds(const ballot *choices, int most, double enough, int *last)
{
    double total = 0;
    int choice = next_likeliest(choices, -1);
    for (int taken = 1; choice >= 0; taken++) {
        *last = choice;
        total += odds(choices, choice);
        choice = taken == most || total >= enough ? -1 : next_likeliest(choices, choice);
    }
    return total;
}

int marrow_sampler_pick(marrow_sampler *sampler, const float *logits, const int *repeats, int count)
{
    ballot choices = {
        logits, repeats, count, logf(sampler->repetition_penalty), 0, sampler->temperature};
    int choice = next_likeliest(&choices, -1);
    if (choice < 0 || !sampler->sample)
        return choice;
    choices.best = score(&choices, choice);
    double total = add_odds(&choices, sampler->top_k, INFINITY, &choice);
    total = add_odds(&choices, sampler->top_k, total * sampler->top_p, &choice);
    add_odds(&choices, sampler->top_k, total * marrow_random_range(&sampler->random, 0, 1),
             &choice);
    return choice;
}

bool marrow_sampler_accept(marrow_sampler *sampler, float logit)
{
    return marrow_sampler_pick(sampler, (const float[]){0, logit}, NULL, 2) == 1;
}
