#include "core/guess.h"

#include <limits.h>
#include <string.h>

enum {
    LONGEST_NAME = 63
};

/* Levenshtein's. */
static int edit_distance(const char *a, const char *b)
{
    int row[LONGEST_NAME + 1] = {0};
    if (strlen(b) > LONGEST_NAME || strlen(a) > LONGEST_NAME)
        return INT_MAX;
    int length = (int)strlen(b);
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int replace = diagonal + (*a != b[j - 1]);
            int skip = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replace < skip ? replace : skip;
        }
    }
    return row[length];
}

void marrow_guess_consider(marrow_guess *best, const char *typed, const char *name)
{
    size_t length = strlen(typed);
    int distance =
        length >= 3 && strncmp(typed, name, length) == 0 ? 1 : edit_distance(typed, name);
    int allowed = length < 3 ? 1 : 2;
    if (distance <= allowed && (!best->name || distance < best->distance))
        *best = (marrow_guess){name, distance};
}
