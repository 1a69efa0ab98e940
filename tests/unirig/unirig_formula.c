/* unirig_formula skeleton|skin published|miniature OUTPUT
 *
 * Writes a checkpoint, as safetensors, with the weights for which test vectors exist. */
#include "support.h"

#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    const marrow_architecture *sizes = count == 4 ? marrow_architecture_named(arguments[2]) : NULL;
    if (!sizes) {
        fputs("usage: unirig_formula skeleton|skin published|miniature OUTPUT\n", stderr);
        return 2;
    }
    marrow_arena arena = {0};
    marrow_error error;
    marrow_safetensors checkpoint = formula_weights(
        &arena, sizes, strcmp(arguments[1], "skin") ? MARROW_UNIRIG_SKELETON : MARROW_UNIRIG_SKIN);
    checkpoint.note_count = 0;
    require(marrow_safetensors_write(arguments[3], &checkpoint, &error), &error);
    marrow_arena_release(&arena);
    return 0;
}
