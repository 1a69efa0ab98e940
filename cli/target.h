/* --for and its kin: the steps between a finished rig and its file. */
#ifndef MARROW_CLI_TARGET_H
#define MARROW_CLI_TARGET_H

#include "session.h"

/* The suffix that --for prefers, or NULL. */
const char *marrow_target_suffix(const marrow_request *request);

/* For a dry run. NULL if nothing is asked for. */
const char *marrow_target_describe(const marrow_request *request, const char *output);

/* Conforms and adjusts the asset, and makes a VRM of it if `output` is one. */
marrow_status marrow_target_prepare(marrow_session *session, marrow_asset *asset,
                                    const char *output);

#endif
