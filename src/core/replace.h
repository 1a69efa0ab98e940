/* Moves a finished file and its companions into place. */
#ifndef MARROW_CORE_REPLACE_H
#define MARROW_CORE_REPLACE_H

#include "core/os.h"

typedef struct marrow_move {
    const char *from, *to;
} marrow_move;

/* The last refers to the others, and all go to one folder. Wherever this stops, even by a kill, a
 * .gltf there has the companions that belong to it. */
marrow_status marrow_replace_files(const marrow_move *moves, int count, marrow_error *error);

#endif
