/* The parts of a job that are `marrow recover`'s own. */
#ifndef MARROW_CLI_RECOVER_H
#define MARROW_CLI_RECOVER_H

#include "session.h"

/* The input without any slash at its end, or the real name of ".": an output is named for it. */
const char *marrow_recover_stem(marrow_arena *arena, const char *input);

/* Makes the asset, and adds its report to the result as "recovery". */
marrow_status marrow_recover_inputs(marrow_session *session, marrow_asset **asset);

void marrow_recover_print(marrow_session *session);

#endif
