/* Disjoint sets over an array in which each item starts as its own leader. */
#ifndef MARROW_CORE_SETS_H
#define MARROW_CORE_SETS_H

#include <stdbool.h>

static inline void marrow_sets_init(int *leaders, int count)
{
    for (int i = 0; i < count; i++)
        leaders[i] = i;
}

static inline int marrow_sets_find(int *leaders, int item)
{
    while (leaders[item] != item) {
        leaders[item] = leaders[leaders[item]];
        item = leaders[item];
    }
    return item;
}

/* The lowest item of a set leads it. Returns false if the two were one set already. */
static inline bool marrow_sets_join(int *leaders, int a, int b)
{
    a = marrow_sets_find(leaders, a);
    b = marrow_sets_find(leaders, b);
    leaders[a > b ? a : b] = a > b ? b : a;
    return a != b;
}

/* Overwrites each item with the number of its set, from 0, and returns how many there are. */
static inline int marrow_sets_number(int *leaders, int count)
{
    int sets = 0;
    for (int i = 0; i < count; i++)
        leaders[i] = leaders[i] == i ? sets++ : leaders[leaders[i]];
    return sets;
}

#endif
