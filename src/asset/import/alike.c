/* meshoptimizer does this for at most 16 columns, and ends the process when memory runs out. */
#include "asset/import/alike.h"
#include "core/random.h"

#include <stdbool.h>
#include <string.h>

static const uint8_t *cell(const marrow_column *column, size_t row)
{
    return (const uint8_t *)column->rows + row * column->row_size;
}

static uint64_t hash_row(const marrow_column *columns, int column_count, size_t row)
{
    uint64_t hash = 0;
    for (int c = 0; c < column_count; c++) {
        for (size_t at = 0; columns[c].rows && at < columns[c].row_size; at += 2) {
            uint16_t piece = 0;
            memcpy(&piece, cell(&columns[c], row) + at, sizeof piece);
            hash = (hash + piece + 1) * 0x9E3779B97F4A7C15ULL;
        }
    }
    return marrow_scramble(hash);
}

static bool rows_match(const marrow_column *columns, int column_count, size_t a, size_t b)
{
    for (const marrow_column *column = columns; column < columns + column_count; column++) {
        if (column->rows && memcmp(cell(column, a), cell(column, b), column->row_size) != 0)
            return false;
    }
    return true;
}

marrow_status marrow_find_alike(marrow_arena *arena, const marrow_column *columns, int column_count,
                                size_t row_count, marrow_kinds *kinds)
{
    size_t slot_count = 2;
    while (slot_count < row_count + row_count / 4 + 1)
        slot_count *= 2;
    uint32_t *slots = NULL; /* A kind plus one, or 0. */
    *kinds = (marrow_kinds){0};
    MARROW_ALLOCATE(arena, slots, slot_count);
    MARROW_ALLOCATE(arena, kinds->of_row, row_count);
    MARROW_ALLOCATE(arena, kinds->first_row, row_count);
    for (size_t row = 0; row < row_count; row++) {
        size_t at = hash_row(columns, column_count, row) & (slot_count - 1);
        while (slots[at] &&
               !rows_match(columns, column_count, row, kinds->first_row[slots[at] - 1]))
            at = (at + 1) & (slot_count - 1);
        if (!slots[at]) {
            kinds->first_row[kinds->count++] = (uint32_t)row;
            slots[at] = (uint32_t)kinds->count;
        }
        kinds->of_row[row] = slots[at] - 1;
    }
    marrow_arena_free(arena, slots);
    return MARROW_OK;
}
