/* Memory that is freed together. One function owns an arena, so its callees can return early. */
#ifndef MARROW_CORE_ARENA_H
#define MARROW_CORE_ARENA_H

#include "core/error.h"

#include <stddef.h>

/* Starts as {0}. Not for use by two threads at once. */
typedef struct marrow_arena {
    struct marrow_block *newest;
} marrow_arena;

/* Zeroed memory for `count` items, or NULL when there is none. Zero items is not a failure. */
void *marrow_arena_allocate(marrow_arena *arena, size_t count, size_t item_size);

/* Grows `items` (NULL, or from this arena) to hold at least `count`, zeroing what is new. The
 * capacity doubles, so appending one at a time is cheap. Returns NULL and keeps `items` on failure.
 */
void *marrow_arena_reserve(marrow_arena *arena, void *items, size_t count, size_t item_size);

/* Frees one allocation early. NULL is ignored. */
void marrow_arena_free(marrow_arena *arena, void *items);

/* Frees everything; the arena can be used again. */
void marrow_arena_release(marrow_arena *arena);

/* A new string, or NULL when there is no memory. */
char *marrow_arena_format(marrow_arena *arena, const char *format, ...) MARROW_PRINTF(2, 3);

/* These return MARROW_OUT_OF_MEMORY from the caller when they fail. */
#define MARROW_ALLOCATE(arena, pointer, count)                                                     \
    do {                                                                                           \
        (pointer) = marrow_arena_allocate(arena, (size_t)(count), sizeof *(pointer));              \
        if (!(pointer))                                                                            \
            return MARROW_OUT_OF_MEMORY;                                                           \
    } while (0)

#define MARROW_RESERVE(arena, pointer, count)                                                      \
    do {                                                                                           \
        void *reserved_items =                                                                     \
            marrow_arena_reserve(arena, pointer, (size_t)(count), sizeof *(pointer));              \
        if (!reserved_items)                                                                       \
            return MARROW_OUT_OF_MEMORY;                                                           \
        (pointer) = reserved_items;                                                                \
    } while (0)

#define MARROW_FORMAT(arena, pointer, ...)                                                         \
    do {                                                                                           \
        (pointer) = marrow_arena_format(arena, __VA_ARGS__);                                       \
        if (!(pointer))                                                                            \
            return MARROW_OUT_OF_MEMORY;                                                           \
    } while (0)

#endif
