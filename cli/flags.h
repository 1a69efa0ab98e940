/* The table of flags, from which both the parser and the help are made. */
#ifndef MARROW_CLI_FLAGS_H
#define MARROW_CLI_FLAGS_H

#include "request.h"

#define MARROW_MOST_FLAGS 256

typedef enum marrow_flag_kind {
    FLAG_SWITCH,  /* bool */
    FLAG_TEXT,    /* const char * */
    FLAG_LIST,    /* marrow_strings; may be repeated */
    FLAG_INTEGER, /* int */
    FLAG_NUMBER,  /* double */
    FLAG_CHOICE   /* int */
} marrow_flag_kind;

enum {
    FLAG_COMMON = 1, /* Shown by --help. */
    FLAG_RECIPE = 2  /* Decides what is in an output. */
};

typedef struct marrow_choice {
    const char *name;
    int value;
} marrow_choice;

typedef struct marrow_flag {
    const char *name;
    const char *value_name; /* NULL for a switch. */
    const char *help;
    marrow_flag_kind kind;
    char letter;
    size_t offset;     /* Of its field in marrow_request. */
    unsigned commands; /* A bit for each command that takes it. */
    unsigned traits;
    const char *alias;
    double least, most;
    const marrow_choice *choices; /* Ends with a NULL name. */
} marrow_flag;

/* Ends with a NULL name. */
const marrow_flag *marrow_flags(void);

static inline bool marrow_flag_applies(const marrow_flag *flag, marrow_command command)
{
    return flag->commands >> command & 1U;
}

#endif
