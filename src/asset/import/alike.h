/* Finds the rows of a table that are the same, byte for byte. */
#ifndef MARROW_ASSET_IMPORT_ALIKE_H
#define MARROW_ASSET_IMPORT_ALIKE_H

#include "core/arena.h"

#include <stdint.h>

typedef struct marrow_column {
    const void *rows; /* A NULL column is passed over. */
    size_t row_size;  /* A multiple of 2. */
} marrow_column;

typedef struct marrow_kinds {
    int count;
    uint32_t *of_row;    /* Kinds are numbered as they first appear. */
    uint32_t *first_row; /* count */
} marrow_kinds;

marrow_status marrow_find_alike(marrow_arena *arena, const marrow_column *columns, int column_count,
                                size_t row_count, marrow_kinds *kinds);

#endif
