/* The fingers that a hand's surface has. */
#ifndef MARROW_DETAILS_DIGITS_H
#define MARROW_DETAILS_DIGITS_H

#include "core/bounds.h"
#include "details/hand.h"

#define MARROW_DIGIT_JOINTS 3

typedef struct marrow_digit {
    vec3 points[MARROW_DIGIT_JOINTS + 1]; /* The last is its tip. */
    float width;
} marrow_digit;

/* From the thumb. Fingers that the surface does not part are one wide digit. */
typedef struct marrow_digits {
    marrow_digit items[MARROW_MAX_FINGERS];
    int count; /* 0 for an arm that ends at the wrist. */
    bool has_thumb;
    vec3 across; /* The palm, away from the thumb. */
} marrow_digits;

marrow_status marrow_digits_find(marrow_arena *arena, const marrow_hand *hand,
                                 marrow_digits *digits);

#endif
