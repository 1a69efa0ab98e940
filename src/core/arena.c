/* Each allocation is a malloc block of its own, so sanitizers see every overrun. */
#include "core/arena.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct marrow_block {
    struct marrow_block *older, *newer;
    size_t size;
    _Alignas(max_align_t) unsigned char bytes[];
} marrow_block;

static marrow_block *block_of(void *items)
{
    return (marrow_block *)((unsigned char *)items - offsetof(marrow_block, bytes));
}

static bool too_large(size_t count, size_t item_size)
{
    return item_size && count > PTRDIFF_MAX / 4 / item_size;
}

/* Points the neighbours at a block that is new or has moved. */
static void relink(marrow_arena *arena, marrow_block *block)
{
    if (block->older)
        block->older->newer = block;
    if (block->newer)
        block->newer->older = block;
    else
        arena->newest = block;
}

void *marrow_arena_allocate(marrow_arena *arena, size_t count, size_t item_size)
{
    if (too_large(count, item_size))
        return NULL;
    marrow_block *block = calloc(1, sizeof *block + count * item_size);
    if (!block)
        return NULL;
    block->size = count * item_size;
    block->older = arena->newest;
    relink(arena, block);
    return block->bytes;
}

void *marrow_arena_reserve(marrow_arena *arena, void *items, size_t count, size_t item_size)
{
    if (!items)
        return marrow_arena_allocate(arena, count, item_size);
    if (too_large(count, item_size))
        return NULL;
    size_t old_size = block_of(items)->size, size = count * item_size;
    if (size <= old_size)
        return items;
    if (size < 2 * old_size)
        size = 2 * old_size;
    marrow_block *block = realloc(block_of(items), sizeof *block + size);
    if (!block)
        return NULL;
    memset(block->bytes + old_size, 0, size - old_size);
    block->size = size;
    relink(arena, block);
    return block->bytes;
}

void marrow_arena_free(marrow_arena *arena, void *items)
{
    if (!items)
        return;
    marrow_block *block = block_of(items);
    if (block->older)
        block->older->newer = block->newer;
    if (block->newer)
        block->newer->older = block->older;
    else
        arena->newest = block->older;
    free(block);
}

void marrow_arena_release(marrow_arena *arena)
{
    marrow_block *block = arena->newest;
    arena->newest = NULL; /* First, because the arena may live in one of its own blocks. */
    while (block) {
        marrow_block *older = block->older;
        free(block);
        block = older;
    }
}

char *marrow_arena_format(marrow_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : marrow_arena_allocate(arena, (size_t)length + 1, 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}
