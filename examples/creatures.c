/* Writes the example models, unrigged: `creatures FOLDER [SEED]`. */
#include "dataset/creature.h"

#include <stdio.h>
#include <stdlib.h>

static marrow_status write_creature(marrow_arena *arena, marrow_creature_kind kind, uint64_t seed,
                                    const char *folder, marrow_error *error)
{
    const char *name = marrow_creature_name(kind), *path;
    marrow_creature creature;
    marrow_asset *asset;
    MARROW_FORMAT(arena, path, "%s/%s.glb", folder, name);
    MARROW_TRY(marrow_creature_generate(arena, kind, seed, &creature));
    MARROW_TRY(marrow_creature_to_asset(&creature, name, &asset));
    marrow_status status = marrow_asset_save(NULL, asset, path, error);
    marrow_asset_free(asset);
    return status;
}

int main(int argc, char **argv)
{
    char *rest = NULL;
    uint64_t seed = argc == 3 ? strtoull(argv[2], &rest, 10) : 0;
    if (argc < 2 || argc > 3 || (rest && *rest)) {
        fprintf(stderr, "usage: creatures FOLDER [SEED]\n");
        return 2;
    }
    for (int kind = 0; kind < MARROW_CREATURE_EXAMPLE_COUNT; kind++) {
        marrow_arena arena = {0};
        marrow_error error;
        marrow_status status =
            write_creature(&arena, (marrow_creature_kind)kind, seed, argv[1], &error);
        marrow_arena_release(&arena);
        if (marrow_error_finish(&error, status, NULL) != MARROW_OK) {
            fprintf(stderr, "creatures: %s\n", error.message);
            return 1;
        }
    }
    return 0;
}
