/* The preview's walk, with the springs simulated. */
#ifndef MARROW_PREVIEW_SWINGING_H
#define MARROW_PREVIEW_SWINGING_H

#include "preview/subject.h"

/* For a subject that can move. `frames` receives (frame_count, joints) moves of one stride. */
marrow_status marrow_swinging_walk(marrow_arena *arena, marrow_subject *subject, int frame_count,
                                   similarity **frames);

#endif
