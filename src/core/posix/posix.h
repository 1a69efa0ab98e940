/* What the files for Linux and macOS share. */
#ifndef MARROW_CORE_POSIX_POSIX_H
#define MARROW_CORE_POSIX_POSIX_H

#include "core/os_shared.h"

/* The first takes its cause from errno. */
marrow_status marrow_os_fail_reading(const char *path, marrow_error *error);
marrow_status marrow_os_fail_writing(const char *path, int cause, marrow_error *error);

#endif
