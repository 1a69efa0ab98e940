/* What is wrong with a skin, whoever made it. */
#ifndef MARROW_QUALITY_FAULTS_H
#define MARROW_QUALITY_FAULTS_H

#include "rig/rig.h"

/* All but the first count vertices. */
typedef struct marrow_weight_faults {
    int max_influences;
    int unweighted;
    int wrong_sums;
    int invalid;    /* Negative or not finite. */
    int torn_seams; /* Weighted otherwise than another vertex at the same place. */
} marrow_weight_faults;

/* `places` numbers the vertices so that those at one position share a number below their count. It
 * may be NULL. */
marrow_status marrow_find_weight_faults(marrow_arena *scratch, const marrow_skin *skin,
                                        const int *places, marrow_weight_faults *faults);

#endif
