#include "parity.h"

#include "skin/net.h"

marrow_status parity_run(parity_case *test, marrow_nn *nn, marrow_error *error)
{
    marrow_skin_features features = {.count = parity_size(test, "points", 0),
                                     .points = (void *)parity_floats(test, "points"),
                                     .pairs = (void *)parity_floats(test, "pairs")};
    float(*weights)[MARROW_SKIN_CANDIDATES];
    MARROW_ALLOCATE(marrow_nn_arena(nn), weights, features.count);
    MARROW_TRY(marrow_skin_network_run(nn, &features, weights, error));
    parity_output(test, "weights", weights[0], features.count * MARROW_SKIN_CANDIDATES);
    return MARROW_OK;
}
