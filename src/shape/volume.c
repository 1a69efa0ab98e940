#include "shape/volume.h"

#include "shape/bridges.h"

#define SURVEY_SPACING (1.0f / 40)
#define FINEST_SPACING (1.0f / 200)
#define COARSEST_SPACING (1.0f / 56)
#define CELLS_PER_NODE 40 /* Bounds the grid around a spindly shape. */
#define THIN_DEPTH 0.25f  /* In cells. */
#define SELF 13

static marrow_status choose_spacing(marrow_arena *scratch, const marrow_mesh *closed,
                                    int node_budget, float *spacing)
{
    marrow_voxels survey;
    MARROW_TRY(marrow_voxelize(scratch, closed, SURVEY_SPACING, &survey));
    float filled = 0;
    for (int cell = 0; cell < survey.grid.cell_count; cell++)
        filled += survey.kinds[cell] == MARROW_CELL_INSIDE ? 1.0f
                  : survey.kinds[cell]                     ? 0.3f
                                                           : 0.0f;
    vec3 size = box3_size(marrow_mesh_bounds(closed));
    float by_nodes = SURVEY_SPACING * cbrtf(filled / (float)node_budget);
    float by_cells = cbrtf(size.x * size.y * size.z / (float)(CELLS_PER_NODE * node_budget));
    float wanted = float_clamp(float_max(by_nodes, by_cells), FINEST_SPACING, COARSEST_SPACING);
    /* In steps, so that a slightly different copy of the shape gets the very same grid. */
    *spacing = 1 / (8 * roundf(1 / (8 * wanted)));
    return MARROW_OK;
}

static marrow_status number_nodes(marrow_arena *arena, const marrow_voxels *voxels,
                                  marrow_volume *volume)
{
    const marrow_grid *grid = &voxels->grid;
    *volume = (marrow_volume){.grid = *grid};
    for (int k = 0; k < MARROW_NEIGHBOURS; k++) {
        int x = k % 3 - 1, y = k / 3 % 3 - 1, z = k / 9 - 1;
        volume->steps[k] = x + y * grid->strides[1] + z * grid->strides[2];
        volume->step_lengths[k] = grid->spacing * sqrtf((float)(x * x + y * y + z * z));
    }
    MARROW_ALLOCATE(arena, volume->node_at, grid->cell_count);
    for (int cell = 0; cell < grid->cell_count; cell++)
        volume->node_at[cell] = voxels->kinds[cell] ? volume->node_count++ : -1;
    volume->solid_count = volume->node_count;
    MARROW_ALLOCATE(arena, volume->cells, volume->node_count);
    MARROW_ALLOCATE(arena, volume->centres, volume->node_count);
    MARROW_ALLOCATE(arena, volume->links, volume->node_count);
    MARROW_ALLOCATE(arena, volume->depths, volume->node_count);
    for (int cell = 0; cell < grid->cell_count; cell++) {
        int node = volume->node_at[cell];
        if (node >= 0) {
            volume->cells[node] = cell;
            volume->centres[node] = marrow_grid_centre(grid, cell);
        }
    }
    return MARROW_OK;
}

/* Whether one step along an axis from an inside cell stays inside. */
static bool stays_inside(const marrow_voxels *voxels, int cell, int axis, int sign)
{
    int next = cell + sign * voxels->grid.strides[axis];
    return voxels->kinds[next] == MARROW_CELL_INSIDE &&
           !(voxels->gaps[int_min(cell, next)] >> axis & 1);
}

/* Adds what one more step along an axis reaches. `from` holds each node's links so far. A diagonal
 * counts if steps along the axes, in some order, make it without leaving the inside. */
static void extend_links(const marrow_volume *volume, const uint32_t *faces, const uint32_t *from,
                         uint32_t *to)
{
    static const uint32_t LEVEL[3] = {0x2492492, 0x0E07038, 0x003FE00}; /* With no step along it. */
    for (int node = 0; node < volume->node_count; node++) {
        to[node] = faces[node];
        for (int axis = 0, stride = 1; axis < 3; axis++, stride *= 3) {
            for (int k = SELF - stride; k <= SELF + stride; k += 2 * stride) {
                if (faces[node] >> k & 1)
                    to[node] |=
                        (uint32_t)((uint64_t)(from[marrow_volume_neighbour(volume, node, k)] &
                                              LEVEL[axis])
                                       << k >>
                                   SELF);
            }
        }
    }
}

static marrow_status link_nodes(marrow_arena *scratch, const marrow_voxels *voxels,
                                marrow_volume *volume)
{
    uint32_t *faces, *edges;
    MARROW_ALLOCATE(scratch, faces, volume->node_count);
    MARROW_ALLOCATE(scratch, edges, volume->node_count);
    for (int node = 0; node < volume->node_count; node++) {
        int cell = volume->cells[node];
        for (int axis = 0, stride = 1; axis < 3 && voxels->kinds[cell] == MARROW_CELL_INSIDE;
             axis++, stride *= 3) {
            for (int sign = -1; sign <= 1; sign += 2)
                faces[node] |= (uint32_t)stays_inside(voxels, cell, axis, sign)
                               << (SELF + sign * stride);
        }
    }
    extend_links(volume, faces, faces, edges);
    extend_links(volume, faces, edges, volume->links);
    for (int node = 0; node < volume->node_count; node++) {
        for (int k = 0;
             k < MARROW_NEIGHBOURS && voxels->kinds[volume->cells[node]] == MARROW_CELL_THIN; k++) {
            int other = marrow_volume_neighbour(volume, node, k);
            if (other >= 0 && k != SELF) {
                volume->links[node] |= 1U << k;
                volume->links[other] |= 1U << (2 * SELF - k);
            }
        }
    }
    return MARROW_OK;
}

/* The nearest place where an edge of the node leaves the inside. Returns false if none does. */
static bool find_wall(const marrow_voxels *voxels, const marrow_volume *volume, int node,
                      vec3 *wall)
{
    int cell = volume->cells[node];
    float least = FLT_MAX;
    for (int i = 0; i < 6; i++) {
        int axis = i / 2, sign = i % 2 ? 1 : -1;
        if (stays_inside(voxels, cell, axis, sign))
            continue;
        marrow_crossing crossing =
            voxels->crossings[axis][sign > 0 ? cell : cell - voxels->grid.strides[axis]];
        float away =
            !crossing.first ? 0.5f : (float)(sign > 0 ? crossing.first : 256 - crossing.last) / 256;
        if (away < least) {
            least = away;
            *wall = volume->centres[node];
            wall->v[axis] += (float)sign * away * voxels->grid.spacing;
        }
    }
    return least < FLT_MAX;
}

/* Layer by layer from the walls, each node takes the nearest of its neighbours' wall points. */
static marrow_status measure_depths(marrow_arena *scratch, const marrow_voxels *voxels,
                                    marrow_volume *volume)
{
    vec3 *walls;
    int *queue, queued = 0;
    MARROW_ALLOCATE(scratch, walls, volume->node_count);
    MARROW_ALLOCATE(scratch, queue, volume->node_count);
    float *squares = volume->depths;
    for (int node = 0; node < volume->node_count; node++) {
        squares[node] = FLT_MAX;
        if (voxels->kinds[volume->cells[node]] == MARROW_CELL_THIN) {
            squares[node] = 0;
        } else if (find_wall(voxels, volume, node, &walls[node])) {
            squares[node] = vec3_distance_squared(walls[node], volume->centres[node]);
            queue[queued++] = node;
        }
    }
    for (int i = 0; i < queued; i++) {
        int node = queue[i];
        for (uint32_t links = volume->links[node]; links;) {
            int other = marrow_volume_neighbour(volume, node, marrow_volume_take_link(&links));
            float square = vec3_distance_squared(walls[node], volume->centres[other]);
            if (square >= squares[other])
                continue;
            if (squares[other] == FLT_MAX)
                queue[queued++] = other;
            squares[other] = square;
            walls[other] = walls[node];
        }
    }
    for (int node = 0; node < volume->node_count; node++)
        volume->depths[node] = sqrtf(squares[node]);
    return MARROW_OK;
}

static marrow_status build(marrow_arena *arena, marrow_arena *scratch, const marrow_mesh *closed,
                           int node_budget, marrow_volume *volume)
{
    float spacing;
    marrow_voxels voxels;
    MARROW_TRY(choose_spacing(scratch, closed, node_budget, &spacing));
    MARROW_TRY(marrow_voxelize(scratch, closed, spacing, &voxels));
    MARROW_TRY(number_nodes(arena, &voxels, volume));
    MARROW_TRY(link_nodes(scratch, &voxels, volume));
    MARROW_TRY(measure_depths(scratch, &voxels, volume));
    MARROW_TRY(marrow_bridge_pieces(arena, scratch, volume));
    for (int node = 0; node < volume->node_count; node++)
        volume->depths[node] = float_max(volume->depths[node], THIN_DEPTH * spacing);
    return MARROW_OK;
}

marrow_status marrow_volume_build(marrow_arena *arena, const marrow_mesh *closed, int node_budget,
                                  marrow_volume *volume)
{
    marrow_arena scratch = {0};
    marrow_status status = build(arena, &scratch, closed, node_budget, volume);
    marrow_arena_release(&scratch);
    return status;
}

int marrow_volume_nearest(const marrow_volume *volume, vec3 point)
{
    int cell = marrow_grid_cell(&volume->grid, point), best = 0;
    float least = FLT_MAX;
    for (int k = 0; k < MARROW_NEIGHBOURS; k++) {
        int node = volume->node_at[cell + volume->steps[k]];
        if (node >= 0 && node < volume->solid_count &&
            vec3_distance_squared(volume->centres[node], point) < least) {
            least = vec3_distance_squared(volume->centres[node], point);
            best = node;
        }
    }
    if (least < FLT_MAX)
        return best;
    for (int node = 0; node < volume->solid_count; node++) {
        float square = vec3_distance_squared(volume->centres[node], point);
        if (square < least) {
            least = square;
            best = node;
        }
    }
    return best;
}

float marrow_volume_depth(const marrow_volume *volume, vec3 point)
{
    int cell = marrow_grid_cell(&volume->grid, point);
    float depth = 0;
    for (int k = 0; k < MARROW_NEIGHBOURS; k++) {
        int node = volume->node_at[cell + volume->steps[k]];
        if (node < 0)
            continue;
        float share = 1;
        for (int axis = 0; axis < 3; axis++)
            share *= float_max(0, 1 - fabsf(volume->centres[node].v[axis] - point.v[axis]) /
                                          volume->grid.spacing);
        depth += share * volume->depths[node];
    }
    return depth;
}

bool marrow_volume_contains(const marrow_volume *volume, vec3 point)
{
    int node = volume->node_at[marrow_grid_cell(&volume->grid, point)];
    return node >= 0 && node < volume->solid_count;
}
