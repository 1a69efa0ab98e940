/* Finds the joints that a hint speaks of, and says what is wrong when there are none. */
#ifndef MARROW_GUIDANCE_QUERY_H
#define MARROW_GUIDANCE_QUERY_H

#include "guidance/hints.h"

/* What the query leaves out matches anything. */
bool marrow_query_matches(const marrow_joint_query *query, const marrow_skeleton *skeleton,
                          int joint);

/* The label of the one joint that a query by role means. Numbers that it leaves out are 0. With no
 * side, it is the centre if the skeleton has such a joint there, and else the side of `x`. */
marrow_joint_label marrow_query_label(const marrow_joint_query *query,
                                      const marrow_skeleton *skeleton, float x);

/* That joint, or -1. Of several with one label, the nearest to `near`, in shape space. */
int marrow_query_find(const marrow_joint_query *query, const marrow_skeleton *skeleton, vec3 near);

/* The same joint on the other side, or -1. */
int marrow_joint_twin(const marrow_skeleton *skeleton, int joint);

/* MARROW_BAD_INPUT, with a message that says what the skeleton has instead. */
marrow_status marrow_query_refuse(const char *title, const marrow_joint_query *query,
                                  const marrow_skeleton *skeleton, marrow_error *error);

#endif
