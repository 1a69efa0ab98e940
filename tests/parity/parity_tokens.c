#include "parity.h"

#include "skeleton/tokens_net.h"

static marrow_status make_reading(parity_case *test, marrow_arena *arena, marrow_reading *reading)
{
    *reading = (marrow_reading){.votes = (void *)parity_floats(test, "votes"),
                                .part_odds = parity_floats(test, "part_odds"),
                                .plan_odds = parity_floats(test, "plan_odds"),
                                .symmetric = *parity_ints(test, "mirrored")};
    const marrow_vote *votes = (void *)parity_floats(test, "slot_votes");
    const float *presence = parity_floats(test, "slot_presence");
    MARROW_ALLOCATE(arena, reading->slots, MARROW_SLOTS);
    for (int s = 0; s < MARROW_SLOTS; s++)
        reading->slots[s] = (marrow_slot_reading){.vote = votes[s], .presence = presence[s]};
    return MARROW_OK;
}

/* Reads a whole tree through the cache, and keeps the logits for each choice on the way. */
marrow_status parity_run(parity_case *test, marrow_nn *nn, marrow_error *error)
{
    marrow_arena *arena = marrow_nn_arena(nn);
    const int *tokens = parity_ints(test, "tokens"), *parents = parity_ints(test, "parents");
    const vec3 *positions = (void *)parity_floats(test, "joints");
    int count = parity_size(test, "tokens", 0) - 1, parent_count = 0;
    marrow_reading reading;
    marrow_token_reader *reader;
    float(*token_logits)[MARROW_TOKENS], (*place_logits)[MARROW_TOKEN_PLACES], *parent_logits;
    MARROW_ALLOCATE(arena, token_logits, count);
    MARROW_ALLOCATE(arena, place_logits, count);
    MARROW_ALLOCATE(arena, parent_logits, count * count);
    MARROW_TRY(make_reading(test, arena, &reading));
    MARROW_TRY(marrow_tokens_begin(nn, &reading, &reader, error));
    for (int t = 0; t < count; t++) {
        int j = reader->joint_count, kind = tokens[t] - MARROW_TOKEN_JOINT;
        marrow_proposed_joint joint = {0};
        if (kind >= 0) {
            bool starts = tokens[t - 1] < MARROW_TOKEN_JOINT;
            int side = kind % MARROW_SIDE_COUNT;
            joint = (marrow_proposed_joint){.parent = starts ? -1 : j - 1,
                                            .position = positions[j],
                                            .side = side == MARROW_SIDE_RIGHT ? -1 : side,
                                            .role = (marrow_role)(kind / MARROW_SIDE_COUNT)};
            MARROW_TRY(marrow_tokens_rate_places(reader, &joint, place_logits[j], error));
            if (starts && j) {
                MARROW_TRY(marrow_tokens_rate_parents(reader, &joint, parent_logits + parent_count,
                                                      error));
                parent_count += j;
                joint.parent = parents[j];
            }
        }
        marrow_tokens_feed(reader, tokens[t], kind >= 0 ? &joint : NULL);
        MARROW_TRY(marrow_tokens_rate_tokens(reader, token_logits[t], error));
    }
    parity_output(test, "tokens", token_logits[0], count * MARROW_TOKENS);
    parity_output(test, "places", place_logits[0], reader->joint_count * MARROW_TOKEN_PLACES);
    parity_output(test, "parents", parent_logits, parent_count);
    return MARROW_OK;
}
