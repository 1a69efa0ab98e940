/* Shape to skeleton: the neural engine. A shape is read once, and decoded for each candidate. */
#ifndef MARROW_SKELETON_NEURAL_H
#define MARROW_SKELETON_NEURAL_H

#include "skeleton/decoding.h"

/* Runs the point network. `models` is the user's model files, as in models/models.h. */
marrow_status marrow_neural_read(marrow_context *context, marrow_arena *arena,
                                 const char *const *models, const marrow_shape *shape,
                                 marrow_reading *reading, marrow_error *error);

marrow_status marrow_neural_decode(const marrow_decoding *decoding, marrow_decoder decoder,
                                   marrow_proposal *proposal);

#endif
