/* Three lattices of parallel lines pierce the surface, each where it faces them best. The piercings
 * belong to the shape, not to its triangles, so any mesh of one shape has the same samples. */
#include "shape/sample.h"

#include "core/random.h"

#include <stdlib.h>

/* Any odd turn will do: along the axes, a modelled mesh is full of ties. */
#define ASKEW ((quat){0.2f, 0.4f, 0.1f, 0.8888194f})
#define CELLS_PER_SAMPLE 3
#define MOST_LINES 4096 /* Across the shape. */
#define SLAB_CELLS 8

typedef struct piercing {
    float rank; /* The lowest are kept. */
    int triangle;
    vec3 blend;
} piercing;

typedef struct lattice {
    marrow_arena *arena;
    const marrow_mesh *mesh;
    vec3 origin;
    float spacing;
    piercing *piercings;
    int count;
} lattice;

static vec3 corner_in_cells(const lattice *l, int triangle, int corner)
{
    vec3 point = vec3_sub(marrow_mesh_corner(l->mesh, triangle, corner), l->origin);
    return vec3_scale(quat_rotate(ASKEW, point), 1 / l->spacing);
}

/* From 0 to 1, and evenly spread below any threshold (Roberts's R2 sequence). The depth keeps the
 * front and the back of a body from being picked together. */
static float dither(int axis, int row, int column, float depth)
{
    double sum = 0.7548776662 * row + 0.5698402910 * column + 0.4142135624 * (axis + 1) +
                 0.6180339887 * floor((double)depth / SLAB_CELLS + 0.37) + 0.001 * depth;
    return (float)(sum - floor(sum));
}

/* Where a row enters and leaves a triangle, whose corners' `rows` and `columns` are given. */
typedef struct crossing {
    float columns[2];
    vec3 blends[2];
} crossing;

static crossing cross_row(vec3 rows, vec3 columns, float row)
{
    crossing found = {.columns = {FLT_MAX, -FLT_MAX}};
    for (int k = 0; k < 3; k++) {
        int next = (k + 1) % 3;
        if ((rows.v[k] < row) == (rows.v[next] < row))
            continue;
        vec3 blend = VEC3(0, 0, 0);
        blend.v[next] = (row - rows.v[k]) / (rows.v[next] - rows.v[k]);
        blend.v[k] = 1 - blend.v[next];
        float column = vec3_dot(blend, columns);
        for (int end = 0; end < 2; end++) {
            if (end ? column > found.columns[1] : column < found.columns[0]) {
                found.columns[end] = column;
                found.blends[end] = blend;
            }
        }
    }
    return found;
}

static marrow_status add(lattice *l, piercing found)
{
    MARROW_RESERVE(l->arena, l->piercings, l->count + 1);
    l->piercings[l->count++] = found;
    return MARROW_OK;
}

static marrow_status pierce(lattice *l, int triangle)
{
    vec3 a = corner_in_cells(l, triangle, 0), b = corner_in_cells(l, triangle, 1),
         c = corner_in_cells(l, triangle, 2);
    vec3 normal = vec3_normalize(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
    int axis = fabsf(normal.y) > fabsf(normal.x);
    axis = fabsf(normal.z) > fabsf(normal.v[axis]) ? 2 : axis;
    int down = (axis + 1) % 3, across = (axis + 2) % 3;
    vec3 depths = VEC3(a.v[axis], b.v[axis], c.v[axis]),
         rows = VEC3(a.v[down], b.v[down], c.v[down]),
         columns = VEC3(a.v[across], b.v[across], c.v[across]);
    int last = (int)floorf(vec3_max(a, vec3_max(b, c)).v[down]);
    for (int row = (int)floorf(vec3_min(a, vec3_min(b, c)).v[down]) + 1; row <= last; row++) {
        crossing span = cross_row(rows, columns, (float)row);
        for (int column = (int)ceilf(span.columns[0]); (float)column < span.columns[1]; column++) {
            float share = ((float)column - span.columns[0]) / (span.columns[1] - span.columns[0]);
            vec3 blend = vec3_lerp(span.blends[0], span.blends[1], share);
            /* A slanted face is pierced less often, so more of its piercings are kept. */
            float rank = dither(axis, row, column, vec3_dot(blend, depths)) * fabsf(normal.v[axis]);
            MARROW_TRY(add(l, (piercing){rank, triangle, blend}));
        }
    }
    return MARROW_OK;
}

static marrow_status pierce_all(lattice *l, int wanted)
{
    const marrow_mesh *mesh = l->mesh;
    box3 bounds = marrow_mesh_surface_bounds(mesh);
    double area = 0;
    for (int t = 0; t < mesh->triangle_count; t++)
        area += marrow_mesh_area(mesh, t);
    l->origin = bounds.low;
    l->spacing = float_max((float)sqrt(area / wanted / CELLS_PER_SAMPLE),
                           box3_longest_side(bounds) / MOST_LINES);
    bool has_area = area > 0 && isfinite(area) && isnormal(l->spacing);
    for (int t = 0; has_area && t < mesh->triangle_count; t++)
        MARROW_TRY(pierce(l, t));
    return MARROW_OK;
}

/* For a cloud. */
static marrow_status pick_triangles(lattice *l, int wanted)
{
    marrow_random random = {1};
    for (int i = 0; i < wanted; i++) {
        int triangle = (int)((int64_t)i * l->mesh->triangle_count / wanted);
        MARROW_TRY(add(l, (piercing){marrow_random_range(&random, 0, 1), triangle, VEC3(1, 0, 0)}));
    }
    return MARROW_OK;
}

static int by_rank(const void *first, const void *second)
{
    const piercing *a = first, *b = second;
    return a->rank < b->rank ? -1 : a->rank > b->rank ? 1 : a->triangle - b->triangle;
}

marrow_status marrow_sample_surface(marrow_arena *arena, const marrow_mesh *mesh, int count,
                                    marrow_surface_point **samples)
{
    lattice l = {.arena = arena, .mesh = mesh};
    MARROW_ALLOCATE(arena, *samples, count);
    if (count <= 0)
        return MARROW_OK;
    MARROW_TRY(pierce_all(&l, count));
    if (!l.count)
        MARROW_TRY(pick_triangles(&l, count));
    qsort(l.piercings, (size_t)l.count, sizeof *l.piercings, by_rank);
    for (int i = 0; i < count; i++) {
        piercing kept = l.piercings[i % l.count];
        (*samples)[i] =
            (marrow_surface_point){.triangle = kept.triangle,
                                   .position = marrow_mesh_blend(mesh, kept.triangle, kept.blend),
                                   .blend = kept.blend};
    }
    marrow_arena_free(arena, l.piercings);
    return MARROW_OK;
}
