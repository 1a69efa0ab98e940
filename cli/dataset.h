/* `marrow dataset`: from rigged files to a pack, and from a pack to training examples. */
#ifndef MARROW_CLI_DATASET_H
#define MARROW_CLI_DATASET_H

#include "session.h"

#include "dataset/pack.h"

#define MARROW_PACK_SUFFIX ".safetensors"

/* Reads the request's input, which is a model or a folder of them. In a folder, a file that holds
 * no usable rig is a warning. */
marrow_status marrow_dataset_gather(marrow_session *session, marrow_pack *pack);

#endif
