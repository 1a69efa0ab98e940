#include "support_import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_import("motion.bvh", (marrow_bytes){data, size});
    return 0;
}
