/* What the skin network sees of a vertex and the few joints that may move it. It sees no names or
 * roles, so any skeleton will do, and left and right look alike. */
#ifndef MARROW_SKIN_NET_FEATURES_H
#define MARROW_SKIN_NET_FEATURES_H

#include "skin/net_survey.h"

enum {
    MARROW_SKIN_REVISION = 1, /* Changes with the meaning of any feature. */
    MARROW_SKIN_CANDIDATES = 6,
    MARROW_SKIN_POINT_FEATURES = 16,
    MARROW_SKIN_PAIR_FEATURES = 48
};

/* A row for each vertex that was asked for. */
typedef struct marrow_skin_features {
    int count;
    int (*joints)[MARROW_SKIN_CANDIDATES]; /* The likeliest first; -1 when there are no more. */
    float (*points)[MARROW_SKIN_POINT_FEATURES];
    /* The first two are the joint's heat, and 1 if there is a joint. */
    float (*pairs)[MARROW_SKIN_CANDIDATES][MARROW_SKIN_PAIR_FEATURES];
} marrow_skin_features;

marrow_status marrow_skin_describe(marrow_context *context, marrow_arena *arena,
                                   const marrow_skin_survey *survey, const int *vertices, int count,
                                   marrow_skin_features *features);

#endif
