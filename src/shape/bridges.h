/* Joins the separate pieces of a volume. */
#ifndef MARROW_SHAPE_BRIDGES_H
#define MARROW_SHAPE_BRIDGES_H

#include "shape/volume.h"

/* Links pieces that touch, then adds lines of nodes across the narrowest gaps until one piece is
 * left. The volume's arrays are from `arena`, and grow. */
marrow_status marrow_bridge_pieces(marrow_arena *arena, marrow_arena *scratch,
                                   marrow_volume *volume);

#endif
