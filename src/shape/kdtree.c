/* The tree is implicit: the middle entry of each range splits it. */
#include "shape/kdtree.h"

#include <string.h>

enum {
    AXES = 6,
    LEAF = 8
};

typedef struct marrow_kdtree_entry {
    float at[AXES];
    int point, axis;
} entry;

static int widest_axis(const entry *entries, int count)
{
    int widest = 0;
    float most = 0;
    for (int axis = 0; axis < AXES; axis++) {
        float low = FLT_MAX, high = -FLT_MAX;
        for (int i = 0; i < count; i += 1 + count / 64) {
            low = float_min(low, entries[i].at[axis]);
            high = float_max(high, entries[i].at[axis]);
        }
        if (high - low > most) {
            most = high - low;
            widest = axis;
        }
    }
    return widest;
}

/* Hoare's selection. */
static void put_median_in_middle(entry *entries, int count, int axis)
{
    for (int low = 0, high = count - 1, middle = count / 2; low < high;) {
        float pivot = entries[middle].at[axis];
        int i = low, j = high;
        while (i <= j) {
            while (entries[i].at[axis] < pivot)
                i++;
            while (entries[j].at[axis] > pivot)
                j--;
            if (i <= j) {
                entry held = entries[i];
                entries[i++] = entries[j];
                entries[j--] = held;
            }
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
}

static void split(entry *entries, int count)
{
    if (count <= LEAF)
        return;
    int axis = widest_axis(entries, count), middle = count / 2;
    put_median_in_middle(entries, count, axis);
    entries[middle].axis = axis;
    split(entries, middle);
    split(entries + middle + 1, count - middle - 1);
}

marrow_status marrow_kdtree_build(marrow_arena *arena, const vec3 *positions,
                                  const vec3 *directions, int count, marrow_kdtree *tree)
{
    tree->count = count;
    MARROW_ALLOCATE(arena, tree->entries, count);
    for (int i = 0; i < count; i++) {
        tree->entries[i].point = i;
        memcpy(tree->entries[i].at, &positions[i], sizeof(vec3));
        if (directions)
            memcpy(tree->entries[i].at + 3, &directions[i], sizeof(vec3));
    }
    split(tree->entries, count);
    return MARROW_OK;
}

typedef struct query {
    float at[AXES];
    float gaps[AXES]; /* To the cell that is being searched. */
    int most, count;
    float limit;
    marrow_neighbour *found;
} query;

static void consider(query *q, const entry *e)
{
    float square = 0;
    for (int axis = 0; axis < AXES; axis++)
        square += (e->at[axis] - q->at[axis]) * (e->at[axis] - q->at[axis]);
    if (q->count == q->most && !(square < q->limit))
        return;
    int slot = q->count < q->most ? q->count++ : q->most - 1;
    for (; slot > 0 && q->found[slot - 1].square > square; slot--)
        q->found[slot] = q->found[slot - 1];
    q->found[slot] = (marrow_neighbour){e->point, square};
    q->limit = q->found[q->count - 1].square;
}

static void search(query *q, const entry *entries, int count, float cell_square)
{
    if (count <= LEAF) {
        for (int i = 0; i < count; i++)
            consider(q, &entries[i]);
        return;
    }
    int middle = count / 2, axis = entries[middle].axis;
    float gap = q->at[axis] - entries[middle].at[axis], before = q->gaps[axis];
    const entry *halves[2] = {entries, entries + middle + 1};
    int counts[2] = {middle, count - middle - 1}, near = gap > 0;
    search(q, halves[near], counts[near], cell_square);
    cell_square += gap * gap - before * before;
    if (q->count == q->most && cell_square >= q->limit)
        return;
    consider(q, &entries[middle]);
    q->gaps[axis] = gap;
    search(q, halves[!near], counts[!near], cell_square);
    q->gaps[axis] = before;
}

int marrow_kdtree_find(const marrow_kdtree *tree, vec3 position, vec3 direction, int most,
                       marrow_neighbour *found)
{
    query q = {.at = {position.x, position.y, position.z, direction.x, direction.y, direction.z},
               .most = most,
               .found = found};
    search(&q, tree->entries, tree->count, 0);
    return q.count;
}
