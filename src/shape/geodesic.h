/* Shortest paths through a volume. One search is for one thread, and can be reused. */
#ifndef MARROW_SHAPE_GEODESIC_H
#define MARROW_SHAPE_GEODESIC_H

#include "shape/volume.h"

typedef struct marrow_search {
    const marrow_volume *volume;
    float *distances; /* Per node; FLT_MAX where it was not reached. */
    int *previous;    /* Per reached node: the next on the way back, or -1 at a seed. */
    int *reached;     /* Nodes, each after its `previous`. */
    int reached_count;
    int *frontier; /* Found, but not yet by their shortest paths. */
    int frontier_count;
    uint8_t *arrivals; /* Per node: the number of the step that led to it. */
} marrow_search;

marrow_status marrow_search_create(marrow_arena *arena, const marrow_volume *volume,
                                   marrow_search *search);

/* Forgets the last run. */
void marrow_search_clear(marrow_search *search);

void marrow_search_seed(marrow_search *search, int node, float distance);

/* `slowness` multiplies the length of a step at each node, and no path reaches a node at more than
 * its `limits`. Either may be NULL. */
void marrow_search_run(marrow_search *search, const float *slowness, const float *limits);

/* Orders `reached` from the nearest, to a small part of a cell. */
marrow_status marrow_search_sort(marrow_arena *scratch, marrow_search *search);

#endif
