/* Inside is what cannot see out: ray stabbing (Nooruddin and Turk, 2003) in 26 directions, as
 * sweeps over grid edges that the triangles block. */
#include "shape/grid.h"

#include <string.h>

/* A cell is outside if it sees out both ways along one line, or in this many directions. */
#define OUTSIDE_VOTES 7
/* Steps by which the outside then creeps into crevices. */
#define CREVICE_STEPS 3
/* Two crossings nearer than this, in 255ths of an edge, are faces that lie on each other. */
#define NARROWEST_GAP 3

marrow_grid marrow_grid_around(box3 bounds, float spacing)
{
    marrow_grid grid = {.spacing = spacing, .cell_count = 1};
    for (int axis = 0; axis < 3; axis++) {
        int low = (int)floorf(bounds.low.v[axis] / spacing) - MARROW_GRID_MARGIN;
        int high = (int)ceilf(bounds.high.v[axis] / spacing) + MARROW_GRID_MARGIN;
        grid.origin.v[axis] = (float)low * spacing;
        grid.size[axis] = high - low + 1;
        grid.strides[axis] = grid.cell_count;
        grid.cell_count *= grid.size[axis];
    }
    return grid;
}

vec3 marrow_grid_centre(const marrow_grid *grid, int cell)
{
    int x = cell % grid->size[0], y = cell / grid->strides[1] % grid->size[1],
        z = cell / grid->strides[2];
    return vec3_add_scaled(grid->origin, VEC3((float)x, (float)y, (float)z), grid->spacing);
}

static vec3 in_cells(const marrow_grid *grid, vec3 point)
{
    return vec3_scale(vec3_sub(point, grid->origin), 1 / grid->spacing);
}

int marrow_grid_cell(const marrow_grid *grid, vec3 point)
{
    vec3 place = in_cells(grid, point);
    int cell = 0;
    for (int axis = 0; axis < 3; axis++)
        cell += grid->strides[axis] *
                (int)float_clamp(place.v[axis] + 0.5f, 1, (float)(grid->size[axis] - 2));
    return cell;
}

static void record_crossing(marrow_crossing *crossing, double fraction)
{
    uint8_t place = (uint8_t)(1 + 254.99 * fraction);
    if (!crossing->first || place < crossing->first)
        crossing->first = place;
    if (place > crossing->last)
        crossing->last = place;
}

/* Products of floats are exact in doubles, so no line slips between triangles that share an edge.
 */
static void cross_triangle(marrow_voxels *voxels, const vec3 corners[3], int axis)
{
    const marrow_grid *grid = &voxels->grid;
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    vec3 low = vec3_min(corners[0], vec3_min(corners[1], corners[2]));
    vec3 high = vec3_max(corners[0], vec3_max(corners[1], corners[2]));
    for (int j = (int)ceilf(low.v[v]); j <= (int)high.v[v]; j++) {
        for (int i = (int)ceilf(low.v[u]); i <= (int)high.v[u]; i++) {
            double shares[3], total = 0, height = 0;
            for (int k = 0; k < 3; k++) {
                const float *a = corners[(k + 1) % 3].v, *b = corners[(k + 2) % 3].v;
                shares[k] = ((double)a[u] - i) * ((double)b[v] - j) -
                            ((double)a[v] - j) * ((double)b[u] - i);
                total += shares[k];
                height += shares[k] * corners[k].v[axis];
            }
            if (total == 0 || shares[0] * total < 0 || shares[1] * total < 0 ||
                shares[2] * total < 0)
                continue;
            height /= total;
            int cell =
                i * grid->strides[u] + j * grid->strides[v] + (int)height * grid->strides[axis];
            record_crossing(&voxels->crossings[axis][cell], height - (int)height);
        }
    }
}

static void triangle_in_cells(const marrow_grid *grid, const marrow_mesh *mesh, int triangle,
                              vec3 corners[3])
{
    /* Modellers put faces exactly on the coordinate planes, where the cell centres are. */
    const vec3 nudge = VEC3(0.0013f, 0.0017f, 0.0019f);
    for (int k = 0; k < 3; k++)
        corners[k] = vec3_add(in_cells(grid, marrow_mesh_corner(mesh, triangle, k)), nudge);
}

/* `open[a][c]` is 1 where nothing blocks the edge from cell c along axis a. `seen` receives 1 for
 * the cells from which steps of `direction` reach the margin. */
static void look_along(const marrow_grid *grid, uint8_t *const open[3], const int direction[3],
                       uint8_t *seen)
{
    const uint8_t *legs[3] = {0};
    int step = 0;
    for (int axis = 0, count = 0; axis < 3; axis++) {
        if (!direction[axis])
            continue;
        int next = step + direction[axis] * grid->strides[axis];
        for (int leg = count++; leg < 3; leg++)
            legs[leg] = open[axis] + int_min(step, next);
        step = next;
    }
    memset(seen, 1, (size_t)grid->cell_count);
    int width = grid->size[0] - 2;
    for (int k = 1; k < grid->size[2] - 1; k++) {
        for (int j = 1; j < grid->size[1] - 1; j++) {
            int z = direction[2] > 0 ? grid->size[2] - 1 - k : k;
            int y = direction[1] > 0 ? grid->size[1] - 1 - j : j;
            int row = z * grid->strides[2] + y * grid->strides[1] + 1;
            if (step == 1) {
                for (int c = row + width - 1; c >= row; c--)
                    seen[c] = seen[c + 1] & legs[0][c];
            } else {
                for (int c = row; c < row + width; c++)
                    seen[c] = seen[c + step] & legs[0][c] & legs[1][c] & legs[2][c];
            }
        }
    }
}

static void creep_outside(const marrow_grid *grid, uint8_t *const open[3],
                          const uint8_t *restrict before, uint8_t *restrict after)
{
    memcpy(after, before, (size_t)grid->cell_count);
    for (int axis = 0; axis < 3; axis++) {
        const uint8_t *edges = open[axis];
        int stride = grid->strides[axis], end = grid->cell_count - stride;
        for (int c = stride; c < end; c++)
            after[c] |= (before[c + stride] & edges[c]) | (before[c - stride] & edges[c - stride]);
    }
}

static marrow_status vote_on_inside(marrow_arena *arena, marrow_voxels *voxels)
{
    const marrow_grid *grid = &voxels->grid;
    const int count = grid->cell_count, padding = 2 * grid->strides[2];
    uint8_t *memory;
    MARROW_ALLOCATE(arena, memory, 6 * (size_t)count + (size_t)padding);
    uint8_t *ahead = memory + padding, *behind = ahead + count, *votes = behind + count, *open[3];
    for (int axis = 0; axis < 3; axis++) {
        open[axis] = votes + (size_t)count * (size_t)(axis + 1);
        for (int c = 0; c < count; c++)
            open[axis][c] = !voxels->crossings[axis][c].first;
    }
    for (int line = 0; line < 13; line++) {
        int direction[3] = {line % 3 - 1, line / 3 % 3 - 1, line / 9 - 1};
        int opposite[3] = {-direction[0], -direction[1], -direction[2]};
        look_along(grid, open, direction, ahead);
        look_along(grid, open, opposite, behind);
        for (int c = 0; c < count; c++)
            votes[c] += ahead[c] & behind[c] ? OUTSIDE_VOTES : ahead[c] | behind[c];
    }
    for (int c = 0; c < count; c++)
        ahead[c] = votes[c] >= OUTSIDE_VOTES;
    for (int i = 0; i < CREVICE_STEPS; i++) {
        creep_outside(grid, open, ahead, behind);
        memcpy(ahead, behind, (size_t)count);
    }
    for (int c = 0; c < count; c++)
        voxels->kinds[c] = ahead[c] ? MARROW_CELL_EMPTY : MARROW_CELL_INSIDE;
    marrow_arena_free(arena, memory);
    return MARROW_OK;
}

static bool inner_edge(const marrow_voxels *voxels, int cell, int axis)
{
    return voxels->kinds[cell] == MARROW_CELL_INSIDE &&
           voxels->kinds[cell + voxels->grid.strides[axis]] == MARROW_CELL_INSIDE;
}

static bool unmarked_gap(const marrow_voxels *voxels, int cell, int axis)
{
    marrow_crossing crossing = voxels->crossings[axis][cell];
    return crossing.last - crossing.first >= NARROWEST_GAP && !(voxels->gaps[cell] >> axis & 1) &&
           inner_edge(voxels, cell, axis);
}

/* An inner edge that is crossed twice passes through air, as between two thighs, if a sheet of such
 * edges leads to the outside. Otherwise it only passes through layers of clothing. */
static marrow_status find_gaps(marrow_arena *arena, marrow_voxels *voxels, int axis)
{
    const marrow_grid *grid = &voxels->grid;
    int u = grid->strides[(axis + 1) % 3], v = grid->strides[(axis + 2) % 3];
    const int beside[4] = {u, -u, v, -v};
    int *pending = NULL, count = 0;
    for (int cell = 0; cell < grid->cell_count; cell++) {
        if (!unmarked_gap(voxels, cell, axis))
            continue;
        bool meets_air = false;
        for (int i = 0; i < 4; i++)
            meets_air |= !inner_edge(voxels, cell + beside[i], axis);
        if (!meets_air)
            continue;
        MARROW_RESERVE(arena, pending, 1);
        pending[count++] = cell;
        while (count > 0) {
            int next = pending[--count];
            if (!unmarked_gap(voxels, next, axis))
                continue;
            voxels->gaps[next] |= (uint8_t)(1 << axis);
            MARROW_RESERVE(arena, pending, count + 4);
            for (int i = 0; i < 4; i++)
                pending[count++] = next + beside[i];
        }
    }
    return MARROW_OK;
}

enum {
    TOUCHED = 1,
    UNBACKED = 2
};

static void touch_point(const marrow_voxels *voxels, vec3 place, uint8_t *touches)
{
    const int *strides = voxels->grid.strides;
    int corner = 0, nearest = 0;
    for (int axis = 0; axis < 3; axis++) {
        corner += (int)place.v[axis] * strides[axis];
        nearest += (int)(place.v[axis] + 0.5f) * strides[axis];
    }
    uint8_t backed = 0;
    for (int i = 0; i < 8; i++)
        backed |=
            voxels->kinds[corner + (i & 1) + (i >> 1 & 1) * strides[1] + (i >> 2) * strides[2]];
    touches[nearest] |= backed ? TOUCHED : TOUCHED | UNBACKED;
}

static void touch_triangle(const marrow_voxels *voxels, const vec3 corners[3], uint8_t *touches)
{
    const float samples_per_cell = 1.5f;
    float reach =
        float_max(vec3_distance(corners[0], corners[1]), vec3_distance(corners[0], corners[2]));
    int rows = 1 + (int)(samples_per_cell * reach);
    for (int row = 0; row <= rows; row++) {
        vec3 a = vec3_lerp(corners[0], corners[1], (float)row / (float)rows);
        vec3 b = vec3_lerp(corners[0], corners[2], (float)row / (float)rows);
        int columns = 1 + (int)(samples_per_cell * vec3_distance(a, b));
        for (int column = 0; column <= (row ? columns : 0); column++)
            touch_point(voxels, vec3_lerp(a, b, (float)column / (float)columns), touches);
    }
}

/* Wings and whiskers fall between the cell centres. They get the cells that they pass through, and
 * one more layer along the surface to join them to the body. */
static marrow_status add_thin_cells(marrow_arena *arena, const marrow_mesh *mesh,
                                    marrow_voxels *voxels)
{
    const marrow_grid *grid = &voxels->grid;
    uint8_t *touches;
    MARROW_ALLOCATE(arena, touches, grid->cell_count);
    for (int t = 0; t < mesh->triangle_count; t++) {
        vec3 corners[3];
        triangle_in_cells(grid, mesh, t, corners);
        touch_triangle(voxels, corners, touches);
    }
    for (int cell = 0; cell < grid->cell_count; cell++) {
        if (!(touches[cell] & UNBACKED))
            continue;
        for (int i = 0; i < 27; i++) {
            int other = cell + i % 3 - 1 + (i / 3 % 3 - 1) * grid->strides[1] +
                        (i / 9 - 1) * grid->strides[2];
            if (touches[other] && voxels->kinds[other] == MARROW_CELL_EMPTY)
                voxels->kinds[other] = MARROW_CELL_THIN;
        }
    }
    marrow_arena_free(arena, touches);
    return MARROW_OK;
}

marrow_status marrow_voxelize(marrow_arena *arena, const marrow_mesh *mesh, float spacing,
                              marrow_voxels *voxels)
{
    voxels->grid = marrow_grid_around(marrow_mesh_bounds(mesh), spacing);
    MARROW_ALLOCATE(arena, voxels->kinds, voxels->grid.cell_count);
    MARROW_ALLOCATE(arena, voxels->gaps, voxels->grid.cell_count);
    for (int axis = 0; axis < 3; axis++)
        MARROW_ALLOCATE(arena, voxels->crossings[axis], voxels->grid.cell_count);
    for (int t = 0; t < mesh->triangle_count; t++) {
        vec3 corners[3];
        triangle_in_cells(&voxels->grid, mesh, t, corners);
        for (int axis = 0; axis < 3; axis++)
            cross_triangle(voxels, corners, axis);
    }
    MARROW_TRY(vote_on_inside(arena, voxels));
    for (int axis = 0; axis < 3; axis++)
        MARROW_TRY(find_gaps(arena, voxels, axis));
    return add_thin_cells(arena, mesh, voxels);
}
