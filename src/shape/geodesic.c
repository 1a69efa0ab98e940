/* No step is shorter than a cell, so every node within a step of the nearest unsettled one is
 * settled at once (Crauser and others, 1998), and no heap is needed. */
#include "shape/geodesic.h"

#define SELF (MARROW_NEIGHBOURS / 2)

marrow_status marrow_search_create(marrow_arena *arena, const marrow_volume *volume,
                                   marrow_search *search)
{
    *search = (marrow_search){.volume = volume};
    MARROW_ALLOCATE(arena, search->distances, volume->node_count);
    MARROW_ALLOCATE(arena, search->previous, volume->node_count);
    MARROW_ALLOCATE(arena, search->arrivals, volume->node_count);
    /* Both lists are written one place past their ends. */
    MARROW_ALLOCATE(arena, search->reached, volume->node_count + 1);
    MARROW_ALLOCATE(arena, search->frontier, volume->node_count + 1);
    for (int node = 0; node < volume->node_count; node++)
        search->distances[node] = FLT_MAX;
    return MARROW_OK;
}

void marrow_search_clear(marrow_search *search)
{
    for (int i = 0; i < search->reached_count; i++)
        search->distances[search->reached[i]] = FLT_MAX;
    search->reached_count = 0;
}

void marrow_search_seed(marrow_search *search, int node, float distance)
{
    if (!(distance < search->distances[node]))
        return;
    if (search->distances[node] == FLT_MAX)
        search->frontier[search->frontier_count++] = node;
    search->distances[node] = distance;
    search->arrivals[node] = SELF;
}

/* Moves the nodes that no path can still improve from the frontier to `reached`. */
static void settle(marrow_search *search, const float *slowness)
{
    const float *distances = search->distances;
    int *frontier = search->frontier, *reached = search->reached;
    int count = search->frontier_count, kept = 0, settled = search->reached_count;
    float nearest = FLT_MAX, cell = search->volume->grid.spacing;
    for (int i = 0; i < count; i++)
        nearest = float_min(nearest, distances[frontier[i]]);
    for (int i = 0; i < count; i++) {
        int node = frontier[i];
        bool is_final = distances[node] <= nearest + (slowness ? cell * slowness[node] / 2 : cell);
        frontier[kept] = reached[settled] = node;
        settled += is_final;
        kept += !is_final;
    }
    search->frontier_count = kept;
    search->reached_count = settled;
}

/* A node and its `links`, as neighbours of the node that lies one step `k` from it. */
static uint32_t seen_after_step(uint32_t links, int k)
{
    static const uint32_t X[3] = {0x36DB6DB, 0x7FFFFFF, 0x6DB6DB6},
                          Y[3] = {0x0FC7E3F, 0x7FFFFFF, 0x7E3F1F8},
                          Z[3] = {0x003FFFF, 0x7FFFFFF, 0x7FFFE00};
    uint64_t still_near = (links | 1U << SELF) & X[k % 3] & Y[k / 3 % 3] & Z[k / 9];
    return (uint32_t)(still_near << SELF >> k);
}

static void step_from(marrow_search *search, int node, const float *slowness, const float *limits)
{
    const marrow_volume *volume = search->volume;
    const int *around = volume->node_at + volume->cells[node];
    float *distances = search->distances, here = distances[node];
    uint8_t *arrivals = search->arrivals;
    int *frontier = search->frontier, count = search->frontier_count, arrival = arrivals[node];
    uint32_t links = volume->links[node];
    int previous = search->previous[node] = arrival == SELF ? -1 : around[-volume->steps[arrival]];
    if (previous >= 0 && !slowness) /* Its own steps are shorter than any detour. */
        links &= ~seen_after_step(volume->links[previous], arrival);
    while (links) {
        int k = marrow_volume_take_link(&links), other = around[volume->steps[k]];
        float step = volume->step_lengths[k];
        float distance = here + (slowness ? step * (slowness[node] + slowness[other]) / 2 : step);
        if (distance < distances[other] && (!limits || distance <= limits[other])) {
            frontier[count] = other;
            count += distances[other] == FLT_MAX;
            distances[other] = distance;
            arrivals[other] = (uint8_t)k;
        }
    }
    search->frontier_count = count;
}

void marrow_search_run(marrow_search *search, const float *slowness, const float *limits)
{
    while (search->frontier_count > 0) {
        int first = search->reached_count;
        settle(search, slowness);
        for (int i = first; i < search->reached_count; i++)
            step_from(search, search->reached[i], slowness, limits);
    }
}

marrow_status marrow_search_sort(marrow_arena *scratch, marrow_search *search)
{
    enum {
        BINS = 1 << 15
    };
    int count = search->reached_count, *starts, *bins, *sorted = search->frontier;
    float least = FLT_MAX, most = -FLT_MAX;
    MARROW_ALLOCATE(scratch, starts, BINS + 2);
    MARROW_ALLOCATE(scratch, bins, count);
    for (int i = 0; i < count; i++) {
        least = float_min(least, search->distances[search->reached[i]]);
        most = float_max(most, search->distances[search->reached[i]]);
    }
    float scale = BINS / (most - least + search->volume->grid.spacing);
    for (int i = 0; i < count; i++) {
        bins[i] = (int)((search->distances[search->reached[i]] - least) * scale);
        starts[bins[i] + 1]++;
    }
    for (int bin = 0; bin < BINS; bin++)
        starts[bin + 1] += starts[bin];
    for (int i = 0; i < count; i++)
        sorted[starts[bins[i]]++] = search->reached[i];
    search->frontier = search->reached;
    search->reached = sorted;
    return MARROW_OK;
}
