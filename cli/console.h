/* The terminal. Results go to standard output; progress, warnings and errors to standard error.
 * Every line is made printable, since most hold a name from a file. */
#ifndef MARROW_CLI_CONSOLE_H
#define MARROW_CLI_CONSOLE_H

#include "support.h"

typedef struct marrow_console {
    bool json, quiet;
    bool progress_lines;   /* In place of the bar, for another program to read. */
    int width;             /* Of the progress bar's terminal; 0 draws none. */
    bool bar_shown;        /* And not yet erased. */
    json_object *warnings; /* All so far. */
} marrow_console;

marrow_console marrow_console_open(bool json, bool quiet);
void marrow_console_close(marrow_console *console);

/* One line of a result, unless that is printed as JSON. */
void marrow_console_line(marrow_console *console, const char *format, ...) MARROW_PRINTF(2, 3);
void marrow_console_error(marrow_console *console, const char *message);
void marrow_console_warn(marrow_console *console, const char *message);
/* Prints a warning without adding it to `warnings`. */
void marrow_console_relay_warning(marrow_console *console, const char *message);
/* Stands in for the bar where there is no terminal. */
void marrow_console_log(marrow_console *console, const char *message);
void marrow_console_progress(marrow_console *console, double fraction, const char *label);

/* Ctrl-C ends the process at once, except from `defer` until `resume`, which then ends it. */
void marrow_interrupts_defer(void);
bool marrow_interrupted(void);
void marrow_interrupts_resume(void);

#endif
