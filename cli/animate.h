/* What `marrow animate` adds to a job. */
#ifndef MARROW_CLI_ANIMATE_H
#define MARROW_CLI_ANIMATE_H

#include "session.h"

/* A marrow_motion, or -1. */
int marrow_motion_parse(const char *name);

marrow_status marrow_animate_check_usage(const marrow_request *request, marrow_error *error);

/* Adds the files that --clip names, and those in the folders that it names. */
marrow_status marrow_list_clip_files(marrow_session *session, marrow_strings *files);

/* Appends every clip that was asked for. Adds the companions of the files read to `inputs`. */
marrow_status marrow_animate(marrow_session *session, marrow_asset *asset, marrow_strings *inputs);

#endif
