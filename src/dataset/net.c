/* Surface nets: one vertex in each cell that the surface crosses, one quad across each edge. */
#include "dataset/surface.h"

typedef struct grid {
    vec3 origin;
    float cell;
    int size[3], stride[3];
    float *distances;
    uint32_t *vertices; /* Of the cell whose lowest corner is each node. */
} grid;

static vec3 node_position(const grid *g, int x, int y, int z)
{
    return vec3_add_scaled(g->origin, VEC3((float)x, (float)y, (float)z), g->cell);
}

static box3 blob_bounds(const marrow_blob *blob, float margin)
{
    vec3 reach = vec3_add_scaled(VEC3(margin, margin, margin), blob->squash,
                                 float_max(blob->from_radius, blob->to_radius));
    return (box3){vec3_sub(vec3_min(blob->from, blob->to), reach),
                  vec3_add(vec3_max(blob->from, blob->to), reach)};
}

static void add_blob(grid *g, const marrow_blob *blob, float margin)
{
    box3 bounds = blob_bounds(blob, margin);
    int low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = int_max((int)((bounds.low.v[axis] - g->origin.v[axis]) / g->cell), 0);
        high[axis] = int_min((int)((bounds.high.v[axis] - g->origin.v[axis]) / g->cell) + 1,
                             g->size[axis] - 1);
    }
    for (int z = low[2]; z <= high[2]; z++) {
        for (int y = low[1]; y <= high[1]; y++) {
            float *row = &g->distances[y * g->stride[1] + z * g->stride[2]];
            for (int x = low[0]; x <= high[0]; x++)
                row[x] = marrow_blob_join(blob, node_position(g, x, y, z), row[x]);
        }
    }
}

static marrow_status sample_body(marrow_arena *arena, const marrow_sculpture *s, grid *g)
{
    float margin = 0; /* Farther from a blob than this, it cannot shape the surface. */
    for (int b = 0; b < s->blob_count; b++)
        margin = float_max(margin, s->blobs[b].blend + 2 * s->cell);
    box3 bounds = BOX3_EMPTY;
    for (int b = 0; b < s->blob_count; b++) {
        box3 own = blob_bounds(&s->blobs[b], margin);
        bounds = box3_include(box3_include(bounds, own.low), own.high);
    }
    bounds.low.x = s->cell * floorf(bounds.low.x / s->cell); /* A symmetric grid. */
    *g = (grid){.origin = bounds.low, .cell = s->cell};
    int count = 1;
    for (int axis = 0; axis < 3; axis++) {
        g->size[axis] = (int)(box3_size(bounds).v[axis] / s->cell) + 2;
        g->stride[axis] = count;
        count *= g->size[axis];
    }
    MARROW_ALLOCATE(arena, g->distances, count);
    MARROW_ALLOCATE(arena, g->vertices, count);
    for (int node = 0; node < count; node++)
        g->distances[node] = FLT_MAX;
    for (int b = 0; b < s->blob_count; b++)
        add_blob(g, &s->blobs[b], margin);
    return MARROW_OK;
}

/* The mean of the crossings on a cell's edges, 0 to 1 within it. False if there is none. */
static bool find_crossing(const grid *g, int node, vec3 *mean)
{
    float corners[8];
    int inside = 0, count = 0;
    for (int c = 0; c < 8; c++) {
        corners[c] =
            g->distances[node + (c & 1) + (c >> 1 & 1) * g->stride[1] + (c >> 2) * g->stride[2]];
        inside += corners[c] < 0;
    }
    if (inside == 0 || inside == 8)
        return false;
    vec3 sum = VEC3(0, 0, 0);
    for (int c = 0; c < 8; c++) {
        for (int axis = 0; axis < 3; axis++) {
            float here = corners[c], there = corners[c | 1 << axis];
            if ((here < 0) == (there < 0))
                continue;
            vec3 crossing = VEC3((float)(c & 1), (float)(c >> 1 & 1), (float)(c >> 2));
            crossing.v[axis] = here / (here - there);
            sum = vec3_add(sum, crossing);
            count++;
        }
    }
    *mean = vec3_scale(sum, 1 / (float)count);
    return true;
}

/* Around the three edges that leave a node. The cells beside them have their vertices already. */
static marrow_status add_quads(marrow_arena *arena, const grid *g, int node, marrow_mesh *mesh)
{
    bool inside = g->distances[node] < 0;
    for (int axis = 0; axis < 3; axis++) {
        if (inside == (g->distances[node + g->stride[axis]] < 0))
            continue;
        int u = g->stride[(axis + (inside ? 1 : 2)) % 3],
            v = g->stride[(axis + (inside ? 2 : 1)) % 3];
        int cells[2][3] = {{node, node - u, node - u - v}, {node, node - u - v, node - v}};
        MARROW_RESERVE(arena, mesh->triangles, mesh->triangle_count + 2);
        for (int half = 0; half < 2; half++, mesh->triangle_count++) {
            for (int k = 0; k < 3; k++)
                mesh->triangles[mesh->triangle_count][k] = g->vertices[cells[half][k]];
        }
    }
    return MARROW_OK;
}

static marrow_status add_row(marrow_arena *arena, grid *g, int y, int z, marrow_mesh *mesh)
{
    for (int x = 1; x + 1 < g->size[0]; x++) {
        int node = x + y * g->stride[1] + z * g->stride[2];
        vec3 within;
        if (g->distances[node] > 4 * g->cell || !find_crossing(g, node, &within))
            continue;
        MARROW_RESERVE(arena, mesh->positions, mesh->vertex_count + 1);
        g->vertices[node] = (uint32_t)mesh->vertex_count;
        mesh->positions[mesh->vertex_count++] =
            vec3_add_scaled(node_position(g, x, y, z), within, g->cell);
        MARROW_TRY(add_quads(arena, g, node, mesh));
    }
    return MARROW_OK;
}

marrow_status marrow_surface_net(marrow_arena *arena, const marrow_sculpture *s, marrow_mesh *mesh)
{
    grid g;
    *mesh = (marrow_mesh){0};
    MARROW_TRY(sample_body(arena, s, &g));
    for (int z = 1; z + 1 < g.size[2]; z++) {
        for (int y = 1; y + 1 < g.size[1]; y++)
            MARROW_TRY(add_row(arena, &g, y, z, mesh));
    }
    marrow_arena_free(arena, g.distances);
    marrow_arena_free(arena, g.vertices);
    return MARROW_OK;
}
