/* What a joint's name says about it. */
#ifndef MARROW_ANATOMY_WORDS_H
#define MARROW_ANATOMY_WORDS_H

#include <stdint.h>

typedef uint64_t marrow_words; /* A set of the bits below. */

#define WORD_SIDE (1ULL << 0) /* Left or right: files swap them too often to say which. */
#define WORD_FRONT (1ULL << 1)
#define WORD_UPPER (1ULL << 2)
#define WORD_LOWER (1ULL << 3)
#define WORD_TIP (1ULL << 4)
#define WORD_HELPER (1ULL << 5)
#define WORD_HIPS (1ULL << 6)
#define WORD_SPINE (1ULL << 7)
#define WORD_NECK (1ULL << 8)
#define WORD_HEAD (1ULL << 9)
#define WORD_JAW (1ULL << 10)
#define WORD_EYE (1ULL << 11)
#define WORD_FACE (1ULL << 12)
#define WORD_EAR (1ULL << 13)
#define WORD_HORN (1ULL << 14)
#define WORD_TRUNK (1ULL << 15)
#define WORD_HAIR (1ULL << 16)
#define WORD_ARM (1ULL << 17)
#define WORD_LEG (1ULL << 18)
#define WORD_GIRDLE (1ULL << 19) /* Shoulder or hip: a link to a limb, or its first joint. */
#define WORD_PAW (1ULL << 20)    /* Hand or foot. */
#define WORD_DIGIT (1ULL << 21)
#define WORD_THUMB (1ULL << 22)
#define WORD_WING (1ULL << 23)
#define WORD_FEATHER (1ULL << 24)
#define WORD_FIN (1ULL << 25)
#define WORD_TAIL (1ULL << 26)
#define WORD_TENTACLE (1ULL << 27)
#define WORD_SKIRT (1ULL << 28)
#define WORD_CAPE (1ULL << 29)
#define WORD_PROP (1ULL << 30)
#define WORD_FLESH (1ULL << 31) /* A belly or a breast. */
#define WORD_MOUTH (1ULL << 32)

/* Reads "mixamorig:LeftUpLeg", "upperarm_l" and "DEF-thigh.L.001" alike. Only whole words count, so
 * an "Armature" is no arm. */
marrow_words marrow_words_read(const char *name);

#endif
