#include "support_import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_import("model.stl", (marrow_bytes){data, size});
    return 0;
}
