/* Makes a decoder's discrete choices: the likeliest, or a draw shaped by temperature, top-k and
 * top-p (Holtzman et al., "The curious case of neural text degeneration", 2020). */
#ifndef MARROW_SKELETON_SAMPLER_H
#define MARROW_SKELETON_SAMPLER_H

#include "core/random.h"

#include <stdbool.h>

typedef struct marrow_sampler {
    bool sample;              /* False: always the likeliest, and only the penalty matters. */
    float temperature;        /* Above 0. */
    int top_k;                /* Draws among this many of the likeliest; 0 is all. */
    float top_p;              /* Then among the fewest that have this share of the odds, up to 1. */
    float repetition_penalty; /* Divides a choice's odds once for each repeat; 1 is off. */
    marrow_random random;
} marrow_sampler;

#define MARROW_GREEDY ((marrow_sampler){.temperature = 1, .top_p = 1, .repetition_penalty = 1})

/* One of `count` choices, or -1 if every logit is -INFINITY, which rules a choice out. `repeats`
 * is NULL, or says how many repeats each choice makes. Meant for up to a few hundred choices. */
int marrow_sampler_pick(marrow_sampler *sampler, const float *logits, const int *repeats,
                        int count);

/* Yes or no, where `logit` is the log of the odds of yes. */
bool marrow_sampler_accept(marrow_sampler *sampler, float logit);

#endif
