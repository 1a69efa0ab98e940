/* Checks a network against its PyTorch twin. Each parity_NAME.c defines parity_run, and a test
 * calls check_parity of tests/helpers/parity.py with the weights, inputs and expected outputs. */
#ifndef MARROW_TESTS_PARITY_H
#define MARROW_TESTS_PARITY_H

#include "nn/nn.h"

typedef struct parity_case parity_case;

/* Runs the network, and hands each output to parity_output. `nn` has the weights. */
marrow_status parity_run(parity_case *test, marrow_nn *nn, marrow_error *error);

/* An input, by name. One that is missing ends the program. */
float *parity_floats(parity_case *test, const char *name);
int *parity_ints(parity_case *test, const char *name);
int parity_size(parity_case *test, const char *name, int dimension);
/* Its last dimension is the columns. */
marrow_tensor *parity_tensor(parity_case *test, const char *name);

/* Both copy the values. */
void parity_output(parity_case *test, const char *name, const float *values, int count);
void parity_output_tensor(parity_case *test, const char *name, const marrow_tensor *x);

#endif
