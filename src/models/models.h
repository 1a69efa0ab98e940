/* Finds a network's weights: in the user's files, else among those built in from models/.
 *
 * A model file is a safetensors file of one network. Its metadata holds "format": "marrow-model",
 * "version": "1", "kind", and the network's sizes, which marrow_nn_size reads. */
#ifndef MARROW_MODELS_MODELS_H
#define MARROW_MODELS_MODELS_H

#include "nn/nn.h"

/* In each call, `files` is NULL or a NULL-terminated list of the user's model files. */

/* Readies the first network of this `kind`, such as "skin". MARROW_UNSUPPORTED if there is none.
 * Free it with marrow_nn_free. */
marrow_status marrow_model_open(marrow_context *context, const char *const *files, const char *kind,
                                marrow_nn **nn, marrow_error *error);

/* Whether there is a network of this kind. */
bool marrow_model_exists(const char *const *files, const char *kind);

/* Fails unless each of `files` is a model file of a kind that this version uses, and no two are of
 * the same kind. */
marrow_status marrow_models_check(const char *const *files, marrow_error *error);

/* The build makes this table. It ends with a NULL name. */
typedef struct marrow_builtin_model {
    const char *kind; /* The file is models/<kind>.safetensors. */
    const unsigned char *start, *end;
} marrow_builtin_model;

extern const marrow_builtin_model marrow_builtin_models[];

#endif
