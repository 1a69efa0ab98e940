/* The inside of a shape as one connected graph of grid cells. Limbs that merely come close are not
 * linked; loose parts are, by the shortest bridges. */
#ifndef MARROW_SHAPE_VOLUME_H
#define MARROW_SHAPE_VOLUME_H

#include "shape/grid.h"

/* Neighbour k lies at (k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1), so 26 - k is the way back. */
#define MARROW_NEIGHBOURS 27

typedef struct marrow_volume {
    marrow_grid grid;
    int *node_at; /* Per cell: its node, or -1. */
    int node_count;
    int solid_count; /* Nodes from here on are bridges through empty space. */
    int *cells;
    vec3 *centres;
    uint32_t *links;              /* Bit k: linked to neighbour k. */
    float *depths;                /* Distance to the outer surface. */
    int steps[MARROW_NEIGHBOURS]; /* From a cell to each neighbour. */
    float step_lengths[MARROW_NEIGHBOURS];
} marrow_volume;

/* `closed` has a longest side of about 1. The spacing is chosen to give about `node_budget` nodes.
 */
marrow_status marrow_volume_build(marrow_arena *arena, const marrow_mesh *closed, int node_budget,
                                  marrow_volume *volume);

/* Takes one link out of `links`, which starts as a node's own, and returns its neighbour number. */
static inline int marrow_volume_take_link(uint32_t *links)
{
    int k = __builtin_ctz(*links);
    *links &= *links - 1;
    return k;
}

static inline int marrow_volume_neighbour(const marrow_volume *volume, int node, int k)
{
    return volume->node_at[volume->cells[node] + volume->steps[k]];
}

/* The solid node nearest to a point, wherever that is. */
int marrow_volume_nearest(const marrow_volume *volume, vec3 point);

/* Distance to the outer surface, blended from the nodes around; 0 well outside. */
float marrow_volume_depth(const marrow_volume *volume, vec3 point);

/* Whether the point's cell is solid. */
bool marrow_volume_contains(const marrow_volume *volume, vec3 point);

#endif
