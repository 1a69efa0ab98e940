/* `marrow studio`: the model that the page is editing, and what the page may ask for. The page
 * keeps the edits and sends them whole, so each answer stands alone. */
#ifndef MARROW_CLI_STUDIO_H
#define MARROW_CLI_STUDIO_H

#include "session.h"

#include "core/os.h"

typedef struct marrow_studio {
    marrow_session *session;
    const char *temporary;      /* The folder of the three below, with a slash after it. */
    marrow_os_scratch outputs;  /* Files on their way to the page. */
    marrow_os_scratch arriving; /* Uploads that have not been opened. */
    marrow_os_scratch uploaded; /* Has no path while the model is the one that the user named. */
    size_t arriving_size, arriving_count;
    const char *model; /* Or NULL. */
    int model_number;  /* Rises with each model, so that a stale page is noticed. */
    const char *hints; /* The text of --hints, or NULL. */
} marrow_studio;

/* One request. `job` holds its memory, warnings and error, and the JSON of its answer. */
typedef struct marrow_exchange {
    marrow_studio *studio;
    marrow_session job;
    const char *name;  /* From the address, or NULL. */
    marrow_bytes body; /* With a zero byte after it. */
    marrow_bytes file; /* What follows the JSON in the answer. */
} marrow_exchange;

static inline size_t marrow_studio_upload_limit(const marrow_studio *studio)
{
    return (size_t)studio->session->request.max_upload << 20;
}

/* Prints where the page is. With --json that is the whole result, since no end is in sight. */
void marrow_studio_announce(marrow_studio *studio, const char *address);

/* Answers requests until Ctrl-C. */
marrow_status marrow_studio_serve(marrow_studio *studio);

marrow_status marrow_studio_describe(marrow_exchange *exchange);
marrow_status marrow_studio_clear_files(marrow_exchange *exchange);
marrow_status marrow_studio_take_file(marrow_exchange *exchange);
marrow_status marrow_studio_open(marrow_exchange *exchange);
marrow_status marrow_studio_view(marrow_exchange *exchange);
marrow_status marrow_studio_download(marrow_exchange *exchange);

/* The flags of the studio's own command line that hold for each rig of its model. */
marrow_strings marrow_studio_fixed_flags(marrow_arena *arena, const marrow_studio *studio);

/* Takes the studio's own folders out of a message. */
const char *marrow_studio_plain(marrow_exchange *exchange, const char *message);

#endif
