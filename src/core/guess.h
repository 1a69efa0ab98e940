/* What someone may have meant by a word that is not known. */
#ifndef MARROW_CORE_GUESS_H
#define MARROW_CORE_GUESS_H

/* Starts as {0}. */
typedef struct marrow_guess {
    const char *name; /* NULL while nothing is close. */
    int distance;
} marrow_guess;

/* Keeps `name` if it is close to `typed`, and closer than any before. */
void marrow_guess_consider(marrow_guess *best, const char *typed, const char *name);

#endif
