#include "details/surface.h"

#include "core/sets.h"
#include "shape/normals.h"

#define SAME_CROSSING 2e-4f /* A sheet with two faces is crossed once. */
#define CONTACT_PROBES 64

/* Sorts the numbers below `count` by their keys. Those of key k start at `starts[k]`. */
static marrow_status group(marrow_arena *arena, const int *keys, int count, int key_count,
                           int **starts, int **numbers)
{
    MARROW_ALLOCATE(arena, *starts, key_count + 2);
    MARROW_ALLOCATE(arena, *numbers, count);
    for (int i = 0; i < count; i++)
        (*starts)[keys[i] + 2]++;
    for (int key = 0; key < key_count; key++)
        (*starts)[key + 2] += (*starts)[key + 1];
    for (int i = 0; i < count; i++)
        (*numbers)[(*starts)[keys[i] + 1]++] = i;
    return MARROW_OK;
}

marrow_status marrow_graph_make(marrow_arena *arena, const marrow_mesh *mesh, marrow_graph *graph)
{
    graph->mesh = *mesh;
    MARROW_TRY(group(arena, (const int *)mesh->triangles, 3 * mesh->triangle_count,
                     mesh->vertex_count, &graph->starts, &graph->triangles));
    for (int i = 0; i < 3 * mesh->triangle_count; i++)
        graph->triangles[i] /= 3;
    return MARROW_OK;
}

static void measure_part(const marrow_surface *surface, marrow_loose_part *part)
{
    part->bounds = BOX3_EMPTY;
    double sums[3] = {0}, area = 0;
    for (int i = 0; i < part->vertex_count; i++) {
        int v = part->vertices[i];
        vec3 point = surface->shape->mesh.positions[v];
        part->bounds = box3_include(part->bounds, point);
        area += surface->areas[v];
        for (int k = 0; k < 3; k++)
            sums[k] += (double)surface->areas[v] * point.v[k];
    }
    part->centre = VEC3((float)(sums[0] / area), (float)(sums[1] / area), (float)(sums[2] / area));
    part->area = (float)area;
    part->size = vec3_length(box3_size(part->bounds));
}

marrow_status marrow_surface_make(marrow_arena *arena, const marrow_shape *shape,
                                  marrow_surface *surface)
{
    const marrow_mesh *mesh = &shape->mesh;
    *surface = (marrow_surface){.shape = shape};
    int *owners, *vertex_starts, *vertices, *triangle_starts, *triangles;
    MARROW_TRY(marrow_graph_make(arena, mesh, &surface->graph));
    MARROW_TRY(marrow_shape_normals(arena, shape, &surface->normals));
    MARROW_ALLOCATE(arena, surface->areas, mesh->vertex_count);
    MARROW_ALLOCATE(arena, surface->parts, shape->part_count);
    MARROW_ALLOCATE(arena, owners, mesh->triangle_count);
    for (int t = 0; t < mesh->triangle_count; t++) {
        float share = marrow_mesh_area(mesh, t) / 3 + 1e-14f;
        owners[t] = marrow_part_of_triangle(shape, t);
        for (int k = 0; k < 3; k++)
            surface->areas[mesh->triangles[t][k]] += share;
    }
    MARROW_TRY(group(arena, shape->parts, mesh->vertex_count, shape->part_count, &vertex_starts,
                     &vertices));
    MARROW_TRY(group(arena, owners, mesh->triangle_count, shape->part_count, &triangle_starts,
                     &triangles));
    for (int p = 0; p < shape->part_count; p++) {
        surface->parts[p] =
            (marrow_loose_part){.vertices = vertices + vertex_starts[p],
                                .triangles = triangles + triangle_starts[p],
                                .vertex_count = vertex_starts[p + 1] - vertex_starts[p],
                                .triangle_count = triangle_starts[p + 1] - triangle_starts[p]};
        measure_part(surface, &surface->parts[p]);
        surface->area += surface->parts[p].area;
    }
    return MARROW_OK;
}

marrow_status marrow_mesh_pieces(marrow_arena *arena, const marrow_mesh *mesh, const bool *chosen,
                                 int **pieces)
{
    MARROW_ALLOCATE(arena, *pieces, mesh->vertex_count);
    marrow_sets_init(*pieces, mesh->vertex_count);
    for (int t = 0; t < mesh->triangle_count; t++) {
        for (int k = 0; k < 3; k++) {
            int a = (int)mesh->triangles[t][k], b = (int)mesh->triangles[t][(k + 1) % 3];
            if (chosen[a] && chosen[b])
                marrow_sets_join(*pieces, a, b);
        }
    }
    for (int v = 0; v < mesh->vertex_count; v++)
        (*pieces)[v] = (*pieces)[(*pieces)[v]];
    return MARROW_OK;
}

int marrow_ray_crossings(const marrow_shape *shape, vec3 from, vec3 direction, float limit,
                         marrow_part_filter filter, float *distances, int most)
{
    int count = 0;
    float gone = 0;
    while (count < most && gone < limit) {
        vec3 start = vec3_add_scaled(from, direction, gone);
        float step = marrow_ray_length(shape, start, direction, limit - gone, filter);
        if (step >= limit - gone)
            break;
        distances[count++] = gone + step;
        gone += step + SAME_CROSSING;
    }
    return count;
}

vec3 marrow_spoke(vec3 axis, int number, int count)
{
    vec3 hint = fabsf(axis.z) < 0.75f ? VEC3(0, 0, 1) : VEC3(0, 1, 0);
    vec3 side = vec3_normalize(vec3_cross(axis, hint));
    float angle = 2 * MARROW_PI * ((float)number + 0.5f) / (float)count;
    return vec3_add_scaled(vec3_scale(side, sinf(angle)), vec3_cross(side, axis), cosf(angle));
}

static bool boxes_meet(box3 a, box3 b, float margin)
{
    for (int k = 0; k < 3; k++) {
        if (a.low.v[k] > b.high.v[k] + margin || b.low.v[k] > a.high.v[k] + margin)
            return false;
    }
    return true;
}

bool marrow_part_surrounds(const marrow_surface *surface, int part, vec3 point, vec3 axis,
                           float limit)
{
    if (!boxes_meet(surface->parts[part].bounds, (box3){point, point}, 0))
        return false;
    int misses = 0;
    for (int i = 0; i < 8 && misses < 2; i++)
        misses += marrow_ray_length(surface->shape, point, marrow_spoke(axis, i, 8), limit,
                                    marrow_only_part(part)) >= limit;
    return misses < 2;
}

typedef struct meeting {
    marrow_contact nearest;
    vec3 near_sum;
    float near_total;
    box3 cuts;
} meeting;

static bool comes_near(const marrow_mesh *mesh, int triangle, box3 box, float limit)
{
    box3 bounds = BOX3_EMPTY;
    for (int k = 0; k < 3; k++)
        bounds = box3_include(bounds, marrow_mesh_corner(mesh, triangle, k));
    return boxes_meet(bounds, box, limit);
}

static void probe(const marrow_surface *surface, int from, int to, float limit, meeting *m)
{
    const marrow_shape *shape = surface->shape;
    const marrow_loose_part *part = &surface->parts[from];
    box3 box = surface->parts[to].bounds;
    int count = 0, seen = 0;
    for (int i = 0; i < part->triangle_count; i++)
        count += comes_near(&shape->mesh, part->triangles[i], box, limit);
    for (int i = 0; count && i < part->triangle_count; i++) {
        int t = part->triangles[i];
        if (!comes_near(&shape->mesh, t, box, limit) || seen++ % (1 + count / CONTACT_PROBES))
            continue;
        for (int k = 0; k < 3; k++) {
            vec3 a = marrow_mesh_corner(&shape->mesh, t, k),
                 b = marrow_mesh_corner(&shape->mesh, t, (k + 1) % 3);
            float hit = marrow_bvh_first_hit(&shape->bvh, a, b, marrow_only_part(to));
            if (hit < 1) {
                m->cuts = box3_include(m->cuts, vec3_lerp(a, b, hit));
                m->nearest.gap = 0;
            }
        }
        if (m->nearest.gap == 0)
            continue;
        vec3 corner = marrow_mesh_corner(&shape->mesh, t, seen % 3);
        marrow_surface_point near =
            marrow_bvh_closest(&shape->bvh, corner, limit, marrow_only_part(to));
        if (near.triangle < 0)
            continue;
        float closeness = powf(limit / (near.distance + 0.2f * limit), 4);
        m->nearest.gap = float_min(m->nearest.gap, near.distance + 1e-7f);
        m->near_sum =
            vec3_add_scaled(m->near_sum, vec3_lerp(corner, near.position, 0.5f), closeness);
        m->near_total += closeness;
    }
}

marrow_contact marrow_parts_contact(const marrow_surface *surface, int a, int b, float limit)
{
    meeting m = {.nearest.gap = limit, .cuts = BOX3_EMPTY};
    if (!boxes_meet(surface->parts[a].bounds, surface->parts[b].bounds, limit))
        return m.nearest;
    probe(surface, int_max(a, b), int_min(a, b), limit, &m);
    probe(surface, int_min(a, b), int_max(a, b), limit, &m);
    if (m.nearest.gap == 0)
        m.nearest.position = box3_centre(m.cuts);
    else if (m.near_total > 0)
        m.nearest.position = vec3_scale(m.near_sum, 1 / m.near_total);
    return m.nearest;
}

/* Least squares on |p|^2 = 2 p.c + k, which is linear in the centre c. */
marrow_ball marrow_part_ball(const marrow_surface *surface, int number)
{
    const marrow_loose_part *part = &surface->parts[number];
    const marrow_mesh *mesh = &surface->shape->mesh;
    vec3 rows[3] = {0}, sums = VEC3(0, 0, 0);
    for (int i = 0; i < part->vertex_count; i++) {
        int v = part->vertices[i];
        vec3 p = vec3_scale(vec3_sub(mesh->positions[v], part->centre), 1 / part->size);
        float share = surface->areas[v] / part->area;
        for (int k = 0; k < 3; k++)
            rows[k] = vec3_add_scaled(rows[k], p, share * p.v[k]);
        sums = vec3_add_scaled(sums, p, share * vec3_dot(p, p) / 2);
    }
    marrow_ball ball = {part->centre, 0, FLT_MAX};
    float determinant = vec3_dot(rows[0], vec3_cross(rows[1], rows[2])), squares = 0;
    if (!(determinant > 1e-8f))
        return ball;
    for (int k = 0; k < 3; k++)
        ball.centre = vec3_add_scaled(ball.centre, vec3_cross(rows[(k + 1) % 3], rows[(k + 2) % 3]),
                                      sums.v[k] * part->size / determinant);
    for (int i = 0; i < part->vertex_count; i++)
        ball.radius += surface->areas[part->vertices[i]] / part->area *
                       vec3_distance(mesh->positions[part->vertices[i]], ball.centre);
    /* The corners of a box lie on a sphere too, but its faces do not. */
    for (int i = 0; i < part->triangle_count; i++) {
        int t = part->triangles[i];
        vec3 middle = marrow_mesh_blend(mesh, t, VEC3(1.0f / 3, 1.0f / 3, 1.0f / 3));
        float miss = vec3_distance(middle, ball.centre) / ball.radius - 1;
        squares += marrow_mesh_area(mesh, t) / part->area * miss * miss;
    }
    ball.misfit = sqrtf(squares);
    return ball;
}

float marrow_median(float *values, int count)
{
    for (int i = 1; i < count; i++) {
        float value = values[i];
        int k = i;
        for (; k > 0 && values[k - 1] > value; k--)
            values[k] = values[k - 1];
        values[k] = value;
    }
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
