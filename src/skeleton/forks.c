/* Pieces are born at the far ends and merge as the distance falls; of two that meet, the one born
 * later ends there (Edelsbrunner, Letscher and Zomorodian, Topological Persistence, 2002). */
#include "skeleton/forks.h"

#include "core/sets.h"

typedef struct piece {
    int tip;
    int stretch; /* -1 until it is long enough to count. */
    float sides[2];
} piece;

/* Items are numbered from the farthest node, so that the eldest leads each set. */
typedef struct sweep {
    marrow_arena *arena;
    const marrow_search *search;
    marrow_forks *forks;
    float least_length;
    int *items; /* Per node: its item plus 1, or 0 before its turn. */
    int *leaders;
    piece *pieces;
} sweep;

static marrow_status open_stretch(sweep *s, piece *owner, int far_node, int first, int second)
{
    marrow_forks *forks = s->forks;
    MARROW_RESERVE(s->arena, forks->stretches, forks->count + 1);
    forks->stretches[forks->count] = (marrow_stretch){.parent = -1,
                                                      .children = {first, second},
                                                      .far_node = far_node,
                                                      .far = s->search->distances[far_node]};
    owner->stretch = forks->count++;
    return MARROW_OK;
}

static marrow_status close_stretch(sweep *s, piece *owner, float distance)
{
    if (owner->stretch < 0)
        MARROW_TRY(open_stretch(s, owner, owner->tip, -1, -1));
    marrow_stretch *stretch = &s->forks->stretches[owner->stretch];
    stretch->near = distance;
    stretch->sides[0] = owner->sides[0];
    stretch->sides[1] = owner->sides[1];
    return MARROW_OK;
}

static marrow_status merge(sweep *s, piece *elder, piece *younger, int saddle)
{
    float distance = s->search->distances[saddle];
    if (s->search->distances[younger->tip] - distance >= s->least_length) {
        MARROW_TRY(close_stretch(s, elder, distance));
        MARROW_TRY(close_stretch(s, younger, distance));
        int first = elder->stretch;
        MARROW_TRY(open_stretch(s, elder, saddle, first, younger->stretch));
        s->forks->stretches[first].parent = s->forks->stretches[younger->stretch].parent =
            elder->stretch;
    }
    elder->sides[0] += younger->sides[0];
    elder->sides[1] += younger->sides[1];
    return MARROW_OK;
}

static marrow_status add_node(sweep *s, int item, int node)
{
    const marrow_volume *volume = s->search->volume;
    float left = float_clamp(0.5f + volume->centres[node].x / volume->grid.spacing, 0, 1);
    s->pieces[item] = (piece){.tip = node, .stretch = -1, .sides = {1 - left, left}};
    s->items[node] = item + 1;
    int own = item;
    for (uint32_t links = volume->links[node]; links;) {
        int other =
            s->items[marrow_volume_neighbour(volume, node, marrow_volume_take_link(&links))] - 1;
        if (other < 0 || (other = marrow_sets_find(s->leaders, other)) == own)
            continue;
        MARROW_TRY(
            merge(s, &s->pieces[int_min(own, other)], &s->pieces[int_max(own, other)], node));
        marrow_sets_join(s->leaders, own, other);
        own = int_min(own, other);
    }
    return MARROW_OK;
}

marrow_status marrow_forks_find(marrow_arena *arena, marrow_search *search, float least_length,
                                marrow_forks *forks)
{
    *forks = (marrow_forks){0};
    MARROW_TRY(marrow_search_sort(arena, search));
    int count = search->reached_count;
    sweep s = {.arena = arena, .search = search, .forks = forks, .least_length = least_length};
    MARROW_ALLOCATE(arena, s.items, search->volume->node_count);
    MARROW_ALLOCATE(arena, s.leaders, count);
    MARROW_ALLOCATE(arena, s.pieces, count);
    marrow_sets_init(s.leaders, count);
    for (int item = 0; item < count; item++)
        MARROW_TRY(add_node(&s, item, search->reached[count - 1 - item]));
    return close_stretch(&s, &s.pieces[0], 0);
}
