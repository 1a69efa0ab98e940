/* Nearest neighbours among points, which may have directions too. Any thread may query. */
#ifndef MARROW_SHAPE_KDTREE_H
#define MARROW_SHAPE_KDTREE_H

#include "core/arena.h"
#include "core/maths.h"

typedef struct marrow_kdtree {
    int count;
    struct marrow_kdtree_entry *entries;
} marrow_kdtree;

typedef struct marrow_neighbour {
    int point;
    float square; /* Of the distance in position and direction together. */
} marrow_neighbour;

/* `directions` may be NULL for zeros. Their length sets how much they count. */
marrow_status marrow_kdtree_build(marrow_arena *arena, const vec3 *positions,
                                  const vec3 *directions, int count, marrow_kdtree *tree);

/* Fills `found` from the nearest, and returns how many: `most`, unless the tree has fewer. */
int marrow_kdtree_find(const marrow_kdtree *tree, vec3 position, vec3 direction, int most,
                       marrow_neighbour *found);

#endif
