/* A whole skeleton from the template of the shape's body plan, with its joints placed by role. */
#ifndef MARROW_SKELETON_TEMPLATE_H
#define MARROW_SKELETON_TEMPLATE_H

#include "skeleton/decoding.h"

/* The sampler chooses the plan, the optional parts, the length of each chain, and where within its
 * doubt a joint lies. */
marrow_status marrow_propose_template(const marrow_decoding *decoding, marrow_proposal *proposal);

#endif
