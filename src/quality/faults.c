#include "quality/faults.h"

#define SUM_TOLERANCE 0.01f /* Above the rounding of 8-bit weights. */
#define SEAM_TOLERANCE 0.02f

/* The weight that one vertex has on joints beyond the other's. */
static float surplus(const marrow_skin *skin, int vertex, int other)
{
    size_t own = (size_t)vertex * (size_t)skin->influences,
           theirs = (size_t)other * (size_t)skin->influences;
    float total = 0;
    for (int i = 0; i < skin->influences; i++) {
        float weight = skin->weights[own + i];
        for (int k = 0; k < skin->influences; k++)
            weight -=
                skin->joints[theirs + k] == skin->joints[own + i] ? skin->weights[theirs + k] : 0;
        total += float_max(weight, 0);
    }
    return total;
}

marrow_status marrow_find_weight_faults(marrow_arena *scratch, const marrow_skin *skin,
                                        const int *places, marrow_weight_faults *faults)
{
    *faults = (marrow_weight_faults){0};
    int *firsts; /* Per place: its first vertex plus 1. */
    MARROW_ALLOCATE(scratch, firsts, skin->vertex_count);
    for (int v = 0; v < skin->vertex_count; v++) {
        int used = 0;
        bool invalid = false;
        for (int i = 0; i < skin->influences; i++) {
            float weight = skin->weights[(size_t)v * (size_t)skin->influences + i];
            used += weight != 0;
            invalid |= !isfinite(weight) || weight < 0;
        }
        faults->max_influences = int_max(faults->max_influences, used);
        faults->invalid += invalid;
        faults->unweighted += used == 0;
        faults->wrong_sums +=
            used > 0 && !invalid && fabsf(marrow_skin_total(skin, v) - 1) > SUM_TOLERANCE;
        if (places && !firsts[places[v]])
            firsts[places[v]] = v + 1;
        else if (places)
            faults->torn_seams += surplus(skin, v, firsts[places[v]] - 1) > SEAM_TOLERANCE;
    }
    return MARROW_OK;
}
