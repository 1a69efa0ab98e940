#include "skin/blend.h"

void marrow_blend_vertex(const marrow_skin *skin, int vertex, float share, float *sums)
{
    size_t first = (size_t)vertex * (size_t)skin->influences;
    for (int i = 0; i < skin->influences; i++)
        sums[skin->joints[first + i]] += share * skin->weights[first + i];
}

void marrow_blend_point(const marrow_mesh *mesh, const marrow_skin *skin,
                        marrow_surface_point point, float share, float *sums)
{
    for (int k = 0; k < 3; k++)
        marrow_blend_vertex(skin, (int)mesh->triangles[point.triangle][k], share * point.blend.v[k],
                            sums);
}

/* `ranked` holds one vertex, with more slots than `skin`. */
static bool store_ranked(const marrow_skin *ranked, marrow_skin *skin, int vertex)
{
    float cut = ranked->weights[skin->influences];
    if (cut >= ranked->weights[0]) /* All tie. */
        cut = 0;
    size_t first = (size_t)vertex * (size_t)skin->influences;
    for (int i = 0; i < skin->influences; i++) {
        skin->weights[first + i] = ranked->weights[i] - cut;
        skin->joints[first + i] = ranked->weights[i] > cut ? ranked->joints[i] : 0;
    }
    return marrow_skin_normalize(skin, vertex);
}

bool marrow_keep_strongest(const float *weights, size_t stride, int joint_count, marrow_skin *skin,
                           int vertex)
{
    uint16_t joints[MARROW_MAX_INFLUENCES + 1] = {0};
    float strongest[MARROW_MAX_INFLUENCES + 1] = {0};
    marrow_skin ranked = {1, skin->influences + 1, joints, strongest};
    for (int joint = 0; joint < joint_count; joint++) {
        if (weights[(size_t)joint * stride] > 0)
            marrow_skin_add(&ranked, 0, joint, weights[(size_t)joint * stride]);
    }
    return store_ranked(&ranked, skin, vertex);
}

bool marrow_blend_onto(const marrow_mesh *mesh, const marrow_skin *from, marrow_surface_point point,
                       marrow_skin *to, int vertex)
{
    uint16_t joints[3 * MARROW_MAX_INFLUENCES] = {0};
    float weights[3 * MARROW_MAX_INFLUENCES] = {0};
    marrow_skin ranked = {1, 3 * MARROW_MAX_INFLUENCES, joints, weights};
    for (int k = 0; k < 3; k++) {
        size_t first = mesh->triangles[point.triangle][k] * (size_t)from->influences;
        for (int i = 0; i < from->influences; i++)
            marrow_skin_add(&ranked, 0, from->joints[first + i],
                            point.blend.v[k] * from->weights[first + i]);
    }
    return store_ranked(&ranked, to, vertex);
}

void marrow_copy_weights(const marrow_skin *from, int from_vertex, marrow_skin *to, int vertex)
{
    size_t first = (size_t)from_vertex * (size_t)from->influences;
    for (int i = 0; i < from->influences; i++)
        marrow_skin_add(to, vertex, from->joints[first + i], from->weights[first + i]);
    if (fabsf(marrow_skin_total(to, vertex) - 1) > 1e-6f)
        marrow_skin_normalize(to, vertex);
}

static marrow_skin ranking_of(marrow_mixture *mixture)
{
    return (marrow_skin){1, 3 * MARROW_MAX_INFLUENCES, mixture->joints, mixture->weights};
}

void marrow_mixture_add(marrow_mixture *mixture, int joint, float weight)
{
    marrow_skin ranked = ranking_of(mixture);
    marrow_skin_add(&ranked, 0, joint, weight);
}

void marrow_mixture_store(const marrow_mixture *mixture, float share, marrow_skin *skin, int vertex)
{
    marrow_mixture sum = *mixture;
    marrow_skin ranked = ranking_of(&sum);
    if (!(share > 0) || !marrow_skin_normalize(&ranked, 0))
        return;
    for (int i = 0; i < ranked.influences; i++)
        sum.weights[i] *= share;
    size_t first = (size_t)vertex * (size_t)skin->influences;
    for (int i = 0; i < skin->influences; i++)
        marrow_mixture_add(&sum, skin->joints[first + i], (1 - share) * skin->weights[first + i]);
    store_ranked(&ranked, skin, vertex);
}
