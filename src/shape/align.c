#include "shape/align.h"

#include "shape/frame.h"
#include "shape/sample.h"

#define PROBES 600
#define FARTHEST_PROBE 0.1f /* Of the longest side: one missing prop must not decide the fit. */
#define REFINEMENTS 12
/* A later candidate must beat an earlier by this factor and this margin. Many shapes fit themselves
 * nearly as well back to front. */
#define CLEAR_WIN 0.7f
#define CLEAR_MARGIN 2e-4f

typedef struct probed_mesh {
    marrow_bvh bvh;
    marrow_surface_point *probes;
    box3 bounds;
} probed_mesh;

bool marrow_same_vertices(const marrow_mesh *source, similarity placement,
                          const marrow_mesh *target)
{
    if (source->vertex_count != target->vertex_count)
        return false;
    float tolerance = 1e-5f * box3_longest_side(marrow_mesh_bounds(target));
    for (int v = 0; v < target->vertex_count; v++) {
        if (vec3_distance(similarity_apply(placement, source->positions[v]), target->positions[v]) >
            tolerance)
            return false;
    }
    return true;
}

static marrow_status probe(marrow_arena *scratch, const marrow_mesh *mesh, probed_mesh *probed)
{
    probed->bounds = marrow_mesh_surface_bounds(mesh);
    MARROW_TRY(marrow_bvh_build(scratch, mesh, NULL, &probed->bvh));
    return marrow_sample_surface(scratch, &probed->bvh.mesh, PROBES, &probed->probes);
}

static marrow_surface_point land(const probed_mesh *onto, vec3 point)
{
    return marrow_bvh_closest(&onto->bvh, point, FARTHEST_PROBE * box3_longest_side(onto->bounds),
                              MARROW_ALL_PARTS);
}

static float mean_distance(const probed_mesh *from, similarity placement, const probed_mesh *onto)
{
    float total = 0;
    for (int i = 0; i < PROBES; i++)
        total += land(onto, similarity_apply(placement, from->probes[i].position)).distance;
    return total / PROBES / box3_longest_side(onto->bounds);
}

static marrow_alignment judge(const probed_mesh *source, similarity placement,
                              const probed_mesh *target)
{
    float there = mean_distance(source, placement, target);
    float back = mean_distance(target, similarity_inverse(placement), source);
    return (marrow_alignment){placement, (there + back) / 2};
}

static marrow_alignment keep_unless_beaten(marrow_alignment earlier, marrow_alignment later)
{
    return later.misfit + CLEAR_MARGIN < CLEAR_WIN * earlier.misfit ? later : earlier;
}

static similarity match_bounds(const probed_mesh *source, quat turn, const probed_mesh *target)
{
    float scale = box3_longest_side(target->bounds) / box3_longest_side(source->bounds);
    vec3 centre = quat_rotate(turn, box3_centre(source->bounds));
    return (similarity){turn, scale, vec3_add_scaled(box3_centre(target->bounds), centre, -scale)};
}

/* One step of iterated closest points, in scale and shift: subdivision shrinks a shape's bounds. */
static similarity refine(const probed_mesh *source, similarity placement, const probed_mesh *target)
{
    vec3 from[2 * PROBES], to[2 * PROBES], from_mean = VEC3(0, 0, 0), to_mean = from_mean;
    similarity back = similarity_inverse(placement);
    for (int i = 0; i < PROBES; i++) {
        from[i] = similarity_apply(placement, source->probes[i].position);
        marrow_surface_point found = land(target, from[i]);
        to[i] = found.triangle < 0 ? from[i] : found.position;
        to[PROBES + i] = target->probes[i].position;
        found = land(source, similarity_apply(back, to[PROBES + i]));
        from[PROBES + i] =
            found.triangle < 0 ? to[PROBES + i] : similarity_apply(placement, found.position);
    }
    for (int i = 0; i < 2 * PROBES; i++) {
        from_mean = vec3_add_scaled(from_mean, from[i], 0.5f / PROBES);
        to_mean = vec3_add_scaled(to_mean, to[i], 0.5f / PROBES);
    }
    float from_spread = 0, to_spread = 0;
    for (int i = 0; i < 2 * PROBES; i++) {
        from_spread += vec3_distance(from[i], from_mean);
        to_spread += vec3_distance(to[i], to_mean);
    }
    float scale = from_spread > 0 && to_spread > 0 ? to_spread / from_spread : 1;
    return similarity_multiply(
        (similarity){QUAT_IDENTITY, scale, vec3_add_scaled(to_mean, from_mean, -scale)}, placement);
}

static marrow_alignment best_quarter_turn(const probed_mesh *source, const probed_mesh *target)
{
    /* The likeliest first: no turn, then between Y up and Z up. */
    static const marrow_axis ups[] = {MARROW_AXIS_POSITIVE_Y, MARROW_AXIS_POSITIVE_Z,
                                      MARROW_AXIS_NEGATIVE_Z, MARROW_AXIS_NEGATIVE_Y,
                                      MARROW_AXIS_POSITIVE_X, MARROW_AXIS_NEGATIVE_X};
    marrow_alignment best = {SIMILARITY_IDENTITY, INFINITY};
    for (int quarter = 0; quarter < 4; quarter++) {
        for (int u = 0; u < 6; u++) {
            quat tilt = marrow_stated_frame(
                (marrow_stance){.up = ups[u], .file_forward = MARROW_AXIS_POSITIVE_Z});
            quat turn =
                quat_multiply(quat_from_turn(VEC3(0, (float)quarter * MARROW_PI / 2, 0)), tilt);
            best =
                keep_unless_beaten(best, judge(source, match_bounds(source, turn, target), target));
        }
    }
    return best;
}

marrow_status marrow_align(marrow_arena *scratch, const marrow_mesh *source,
                           const marrow_mesh *target, marrow_alignment *alignment)
{
    *alignment = (marrow_alignment){SIMILARITY_IDENTITY, 0};
    if (marrow_same_vertices(source, alignment->placement, target))
        return MARROW_OK;
    probed_mesh from, onto;
    MARROW_TRY(probe(scratch, source, &from));
    MARROW_TRY(probe(scratch, target, &onto));
    alignment->misfit = FARTHEST_PROBE;
    if (!(box3_longest_side(from.bounds) > 0 && box3_longest_side(onto.bounds) > 0))
        return MARROW_OK;

    marrow_alignment turned = best_quarter_turn(&from, &onto);
    similarity refined = turned.placement;
    for (int i = 0; i < REFINEMENTS; i++)
        refined = refine(&from, refined, &onto);
    turned = keep_unless_beaten(turned, judge(&from, refined, &onto));
    *alignment = keep_unless_beaten(judge(&from, SIMILARITY_IDENTITY, &onto), turned);
    return MARROW_OK;
}
