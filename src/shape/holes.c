#include "shape/holes.h"

#include <string.h>

/* A lid this large, as a share of its part's area, would only double a sheet. */
#define LARGEST_LID 0.45f

/* For each vertex, the other ends of its edges. */
typedef struct edge_lists {
    int *first, *count;
    int *ends;
} edge_lists;

typedef struct hole_closer {
    marrow_arena *arena;
    marrow_mesh *closed;
    const int *parts;
    float *part_areas;
    edge_lists rims;
    int *walk;      /* The vertices of the walk so far. */
    int *walk_step; /* A vertex's place in it plus 1, or 0. */
} hole_closer;

/* Lists an edge, or strikes it out if it is listed: what remains has an odd number of triangles. */
static void toggle_edge(edge_lists *lists, int from, int to)
{
    int *ends = lists->ends + lists->first[from], *count = &lists->count[from];
    for (int i = *count - 1; i >= 0; i--) {
        if (ends[i] == to) {
            ends[i] = ends[--*count];
            return;
        }
    }
    ends[(*count)++] = to;
}

static marrow_status find_rims(marrow_arena *arena, const marrow_mesh *mesh, edge_lists *rims)
{
    MARROW_ALLOCATE(arena, rims->first, mesh->vertex_count + 1);
    MARROW_ALLOCATE(arena, rims->count, mesh->vertex_count);
    MARROW_ALLOCATE(arena, rims->ends, 6 * (size_t)mesh->triangle_count);
    for (int t = 0; t < mesh->triangle_count; t++) {
        for (int k = 0; k < 3; k++)
            rims->first[mesh->triangles[t][k] + 1] += 2;
    }
    for (int v = 0; v < mesh->vertex_count; v++)
        rims->first[v + 1] += rims->first[v];
    for (int t = 0; t < mesh->triangle_count; t++) {
        for (int k = 0; k < 3; k++) {
            int a = (int)mesh->triangles[t][k], b = (int)mesh->triangles[t][(k + 1) % 3];
            toggle_edge(rims, a, b);
            toggle_edge(rims, b, a);
        }
    }
    return MARROW_OK;
}

static marrow_status add_lid(hole_closer *closer, const int *loop, int length)
{
    marrow_mesh *mesh = closer->closed;
    MARROW_RESERVE(closer->arena, mesh->positions, mesh->vertex_count + 1);
    MARROW_RESERVE(closer->arena, mesh->triangles, mesh->triangle_count + length);
    vec3 centre = VEC3(0, 0, 0);
    for (int i = 0; i < length; i++)
        centre = vec3_add_scaled(centre, mesh->positions[loop[i]], 1 / (float)length);
    mesh->positions[mesh->vertex_count] = centre;
    float area = 0;
    for (int i = 0; i < length; i++) {
        uint32_t *corners = mesh->triangles[mesh->triangle_count + i];
        corners[0] = (uint32_t)mesh->vertex_count;
        corners[1] = (uint32_t)loop[i];
        corners[2] = (uint32_t)loop[(i + 1) % length];
        area += marrow_mesh_area(mesh, mesh->triangle_count + i);
    }
    if (area < LARGEST_LID * closer->part_areas[closer->parts[loop[0]]]) {
        mesh->vertex_count++;
        mesh->triangle_count += length;
    }
    return MARROW_OK;
}

/* Every vertex has an even number of rim edges, so a walk ends only where it began. Each time that
 * it crosses itself it has gone round one hole. */
static marrow_status walk_rim(hole_closer *closer, int start)
{
    edge_lists *rims = &closer->rims;
    int length = 0, vertex = start;
    while (rims->count[vertex] > 0) {
        closer->walk[length++] = vertex;
        closer->walk_step[vertex] = length;
        int next = rims->ends[rims->first[vertex] + --rims->count[vertex]];
        toggle_edge(rims, next, vertex);
        vertex = next;
        int loop_start = closer->walk_step[vertex] - 1;
        if (loop_start < 0)
            continue;
        MARROW_TRY(add_lid(closer, closer->walk + loop_start, length - loop_start));
        while (length > loop_start)
            closer->walk_step[closer->walk[--length]] = 0;
    }
    return MARROW_OK;
}

marrow_status marrow_close_holes(marrow_arena *arena, const marrow_mesh *mesh, const int *parts,
                                 int part_count, marrow_mesh *closed)
{
    *closed = *mesh;
    MARROW_ALLOCATE(arena, closed->positions, mesh->vertex_count);
    MARROW_ALLOCATE(arena, closed->triangles, mesh->triangle_count);
    memcpy(closed->positions, mesh->positions,
           (size_t)mesh->vertex_count * sizeof *mesh->positions);
    memcpy(closed->triangles, mesh->triangles,
           (size_t)mesh->triangle_count * sizeof *mesh->triangles);

    hole_closer closer = {.arena = arena, .closed = closed, .parts = parts};
    MARROW_ALLOCATE(arena, closer.part_areas, part_count);
    MARROW_ALLOCATE(arena, closer.walk, mesh->vertex_count);
    MARROW_ALLOCATE(arena, closer.walk_step, mesh->vertex_count);
    for (int t = 0; t < mesh->triangle_count; t++)
        closer.part_areas[parts[mesh->triangles[t][0]]] += marrow_mesh_area(mesh, t);
    MARROW_TRY(find_rims(arena, mesh, &closer.rims));
    for (int v = 0; v < mesh->vertex_count; v++)
        MARROW_TRY(walk_rim(&closer, v));
    return MARROW_OK;
}
