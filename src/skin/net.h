/* Shape and skeleton to weights: the neural engine. */
#ifndef MARROW_SKIN_NET_H
#define MARROW_SKIN_NET_H

#include "nn/nn.h"
#include "skin/net_features.h"

/* As marrow_skin_solve. `models` is the user's model files, as in models/models.h. */
marrow_status marrow_skin_predict(marrow_context *context, marrow_arena *arena,
                                  const char *const *models, const marrow_shape *shape,
                                  const marrow_skeleton *skeleton, int influences,
                                  marrow_skin *skin, marrow_error *error);

/* The network alone: a weight for each candidate of each row of `features`. */
marrow_status marrow_skin_network_run(marrow_nn *nn, const marrow_skin_features *features,
                                      float (*weights)[MARROW_SKIN_CANDIDATES],
                                      marrow_error *error);

#endif
