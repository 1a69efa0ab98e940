#include "shape/bridges.h"

#include "core/sets.h"

/* Centring one takes a pass over the volume, so only the last and longest are. */
#define CENTRED_BRIDGES 64

static void link(marrow_volume *volume, int node, int k)
{
    volume->links[node] |= 1U << k;
    volume->links[marrow_volume_neighbour(volume, node, k)] |= 1U << (MARROW_NEIGHBOURS - 1 - k);
}

/* Returns the number of pieces. */
static int label_pieces(const marrow_volume *volume, int *pieces)
{
    marrow_sets_init(pieces, volume->node_count);
    for (int node = 0; node < volume->node_count; node++) {
        for (uint32_t links = volume->links[node] & 0x1FFF; links;)
            marrow_sets_join(
                pieces, node,
                marrow_volume_neighbour(volume, node, marrow_volume_take_link(&links)));
    }
    return marrow_sets_number(pieces, volume->node_count);
}

static void link_touching(marrow_volume *volume, const int *pieces)
{
    for (int node = 0; node < volume->node_count; node++) {
        for (uint32_t unlinked = ~volume->links[node] & 0x1FFF; unlinked;) {
            int k = marrow_volume_take_link(&unlinked),
                other = marrow_volume_neighbour(volume, node, k);
            if (other >= 0 && pieces[other] != pieces[node])
                link(volume, node, k);
        }
    }
}

static marrow_status add_node(marrow_arena *arena, marrow_volume *volume, int cell)
{
    int node = volume->node_count++;
    MARROW_RESERVE(arena, volume->cells, volume->node_count);
    MARROW_RESERVE(arena, volume->centres, volume->node_count);
    MARROW_RESERVE(arena, volume->links, volume->node_count);
    MARROW_RESERVE(arena, volume->depths, volume->node_count);
    volume->node_at[cell] = node;
    volume->cells[node] = cell;
    volume->centres[node] = marrow_grid_centre(&volume->grid, cell);
    return MARROW_OK;
}

static marrow_status add_bridge(marrow_arena *arena, marrow_volume *volume, int from, int to)
{
    vec3 start = volume->centres[from], end = volume->centres[to];
    int steps = 1 + (int)(2 * vec3_distance(start, end) / volume->grid.spacing);
    for (int i = 1; i <= steps; i++) {
        int cell = marrow_grid_cell(&volume->grid, vec3_lerp(start, end, (float)i / (float)steps));
        if (volume->node_at[cell] < 0)
            MARROW_TRY(add_node(arena, volume, cell));
        for (int k = 0; k < MARROW_NEIGHBOURS; k++) {
            if (volume->steps[k] && volume->cells[from] + volume->steps[k] == cell)
                link(volume, from, k);
        }
        from = volume->node_at[cell];
    }
    return MARROW_OK;
}

static int nearest_in_piece(const marrow_volume *volume, const int *pieces, int piece, vec3 point)
{
    int best = 0;
    float least = FLT_MAX;
    for (int node = 0; node < volume->solid_count; node++) {
        if (pieces[node] == piece && vec3_distance_squared(volume->centres[node], point) < least) {
            least = vec3_distance_squared(volume->centres[node], point);
            best = node;
        }
    }
    return best;
}

/* Between two flat faces every bridge is as short, and the one in the middle is wanted. */
static void centre_bridge(const marrow_volume *volume, const int *pieces, int ends[2])
{
    vec3 sums[2] = {0};
    int counts[2] = {0};
    for (int node = 0; node < volume->solid_count; node++) {
        for (int i = 0; i < 2; i++) {
            if (pieces[node] == pieces[ends[i]]) {
                sums[i] = vec3_add(sums[i], volume->centres[node]);
                counts[i]++;
            }
        }
    }
    int small = counts[1] < counts[0];
    int from = nearest_in_piece(volume, pieces, pieces[ends[!small]],
                                vec3_scale(sums[small], 1 / (float)counts[small]));
    int to = nearest_in_piece(volume, pieces, pieces[ends[small]], volume->centres[from]);
    float shortest = vec3_distance(volume->centres[ends[0]], volume->centres[ends[1]]);
    if (vec3_distance(volume->centres[from], volume->centres[to]) <
        shortest + volume->grid.spacing) {
        ends[0] = from;
        ends[1] = to;
    }
}

/* Every piece grows into the empty cells at the same pace, and a bridge is built where two that are
 * not yet joined meet: a minimum spanning tree. */
static marrow_status bridge_gaps(marrow_arena *arena, marrow_arena *scratch, marrow_volume *volume,
                                 const int *pieces, int piece_count)
{
    const marrow_grid *grid = &volume->grid;
    int *sources, *queue, *leaders, queued = 0; /* sources: per cell, a node plus 1, or 0. */
    MARROW_ALLOCATE(scratch, sources, grid->cell_count);
    MARROW_ALLOCATE(scratch, queue, grid->cell_count);
    MARROW_ALLOCATE(scratch, leaders, piece_count);
    marrow_sets_init(leaders, piece_count);
    for (int node = 0; node < volume->node_count; node++) {
        sources[volume->cells[node]] = node + 1;
        queue[queued++] = volume->cells[node];
    }
    for (int i = 0; i < queued && piece_count > 1; i++) {
        int cell = queue[i], node = sources[cell] - 1;
        for (int side = 0; side < 6; side++) {
            int axis = side / 2, sign = side % 2 ? 1 : -1, next = cell + sign * grid->strides[axis];
            int layer = cell / grid->strides[axis] % grid->size[axis] + sign;
            if (layer < 0 || layer >= grid->size[axis])
                continue;
            if (!sources[next]) {
                sources[next] = node + 1;
                queue[queued++] = next;
            } else if (marrow_sets_join(leaders, pieces[node], pieces[sources[next] - 1])) {
                int ends[2] = {node, sources[next] - 1};
                if (piece_count <= CENTRED_BRIDGES)
                    centre_bridge(volume, pieces, ends);
                MARROW_TRY(add_bridge(arena, volume, ends[0], ends[1]));
                piece_count--;
            }
        }
    }
    return MARROW_OK;
}

marrow_status marrow_bridge_pieces(marrow_arena *arena, marrow_arena *scratch,
                                   marrow_volume *volume)
{
    int *pieces;
    MARROW_ALLOCATE(scratch, pieces, volume->node_count);
    if (label_pieces(volume, pieces) == 1)
        return MARROW_OK;
    link_touching(volume, pieces);
    int piece_count = label_pieces(volume, pieces);
    return piece_count == 1 ? MARROW_OK : bridge_gaps(arena, scratch, volume, pieces, piece_count);
}
