#include "dataset/pack.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    marrow_arena arena = {0};
    marrow_pack pack;
    double *chances = NULL;
    if (marrow_pack_parse(&arena, (marrow_bytes){data, size}, &pack, NULL) == MARROW_OK)
        chances = marrow_arena_allocate(&arena, (size_t)pack.count, sizeof *chances);
    if (chances)
        marrow_pack_chances(&pack, chances);
    marrow_arena_release(&arena);
    return 0;
}
