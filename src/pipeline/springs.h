/* Gives the asset of a stage its springs, once it has its weights, if the options ask. */
#ifndef MARROW_PIPELINE_SPRINGS_H
#define MARROW_PIPELINE_SPRINGS_H

#include "pipeline/stage.h"

/* For the chains that have none yet. */
marrow_status marrow_stage_predict_springs(marrow_stage *stage);

/* Those of the stage's other asset, whose joints `placement` has put on this one under the same
 * names. They replace any that this one has, unless it is a VRM. */
marrow_status marrow_stage_carry_springs(marrow_stage *stage, similarity placement);

#endif
