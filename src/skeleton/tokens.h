/* The decoder of UniRig (Zhang and others, 2025), made small: a transformer writes the tree as the
 * tokens of tokens_net.h, under a mask that lets it write nothing but a valid tree. */
#ifndef MARROW_SKELETON_TOKENS_H
#define MARROW_SKELETON_TOKENS_H

#include "skeleton/decoding.h"

/* `nn` holds weights of the kind "tokens". `proposal` is empty, or is a template's skeleton for the
 * same reading: that stays as it is, and may gain chains where it has no bones. */
marrow_status marrow_propose_tokens(const marrow_decoding *decoding, marrow_nn *nn,
                                    marrow_proposal *proposal);

#endif
