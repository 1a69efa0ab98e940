/* The files that a job on one model will write, settled before any work is done. */
#ifndef MARROW_CLI_PLAN_H
#define MARROW_CLI_PLAN_H

#include "output.h"

#include "core/bounds.h"

typedef enum marrow_product {
    PRODUCT_HINTS,    /* --save-hints */
    PRODUCT_SKELETON, /* --skeleton-out */
    PRODUCT_SKIN,     /* --skin-out */
    PRODUCT_MAIN,
    PRODUCT_CANDIDATE, /* The first of --save-candidates. */
    PRODUCT_COUNT = PRODUCT_CANDIDATE + MARROW_MAX_CANDIDATES
} marrow_product;

typedef struct marrow_plan {
    marrow_strings inputs;
    const char *new_folder;               /* To be made for the main output, or NULL. */
    marrow_output outputs[PRODUCT_COUNT]; /* With a NULL path where not wanted. */
} marrow_plan;

/* Names the outputs, and refuses any that could not or must not be written. */
marrow_status marrow_plan_make(marrow_session *session, marrow_plan *plan);

/* For --dry-run: prints the steps and adds them to the result. */
void marrow_plan_print(marrow_session *session, const marrow_plan *plan);

#endif
