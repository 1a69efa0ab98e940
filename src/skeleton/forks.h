/* How a volume branches, seen from where a search began: the merge tree of its distance field. */
#ifndef MARROW_SKELETON_FORKS_H
#define MARROW_SKELETON_FORKS_H

#include "shape/geodesic.h"

/* A stretch without forks. It and its descendants are one connected piece beyond some distance. */
typedef struct marrow_stretch {
    int parent;      /* A later stretch, or -1 at a root. */
    int children[2]; /* The farther reaching first; -1 at an extremity. */
    int far_node;    /* The extremity, or the saddle between the children. */
    float near, far; /* The distances that it spans. */
    float sides[2];  /* Nodes at -X and at +X, with its descendants'. */
} marrow_stretch;

typedef struct marrow_forks {
    marrow_stretch *stretches;
    int count;
} marrow_forks;

/* A branch that stands out by less than `least_length` is taken for a bump, and makes no fork. */
marrow_status marrow_forks_find(marrow_arena *arena, marrow_search *search, float least_length,
                                marrow_forks *forks);

#endif
