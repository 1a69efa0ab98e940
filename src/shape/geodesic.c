#include "shape/geodesic.h"

typedef struct marrow_search_entry {
    float distance;
    int node;
} heap_entry;

marrow_status marrow_search_create(marrow_arena *arena, const marrow_volume *volume,
                                   marrow_search *search)
{
    *search = (marrow_search){.volume = volume};
    MARROW_ALLOCATE(arena, search->distances, volume->node_count);
    MARROW_ALLOCATE(arena, search->previous, volume->node_count);
    MARROW_ALLOCATE(arena, search->reached, volume->node_count);
    MARROW_ALLOCATE(arena, search->heap, volume->node_count);
    MARROW_ALLOCATE(arena, search->heap_places, volume->node_count);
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

static void put(marrow_search *search, int place, heap_entry entry)
{
    search->heap[place] = entry;
    search->heap_places[entry.node] = place;
}

static void shorten(marrow_search *search, int node, float distance, int previous)
{
    int place =
        search->distances[node] == FLT_MAX ? search->heap_count++ : search->heap_places[node];
    search->distances[node] = distance;
    search->previous[node] = previous;
    for (; place > 0 && search->heap[(place - 1) / 2].distance > distance; place = (place - 1) / 2)
        put(search, place, search->heap[(place - 1) / 2]);
    put(search, place, (heap_entry){distance, node});
}

static int take_nearest(marrow_search *search)
{
    const heap_entry *heap = search->heap;
    int nearest = heap[0].node, count = --search->heap_count, place = 0;
    heap_entry last = heap[count];
    for (int child = 1; child < count; child = 2 * place + 1) {
        child += heap[child + 1].distance < heap[child].distance;
        if (heap[child].distance >= last.distance)
            break;
        put(search, place, heap[child]);
        place = child;
    }
    put(search, place, last);
    return nearest;
}

void marrow_search_seed(marrow_search *search, int node, float distance)
{
    if (distance < search->distances[node])
        shorten(search, node, distance, -1);
}

void marrow_search_run(marrow_search *search, const float *slowness, const float *limits)
{
    const marrow_volume *volume = search->volume;
    while (search->heap_count > 0) {
        int node = take_nearest(search);
        search->reached[search->reached_count++] = node;
        const int *around = volume->node_at + volume->cells[node];
        float here = search->distances[node];
        for (uint32_t links = volume->links[node]; links;) {
            int k = marrow_volume_take_link(&links), other = around[volume->steps[k]];
            float step = volume->step_lengths[k];
            float distance =
                here + (slowness ? step * (slowness[node] + slowness[other]) / 2 : step);
            if (distance < search->distances[other] && (!limits || distance <= limits[other]))
                shorten(search, other, distance, node);
        }
    }
}
