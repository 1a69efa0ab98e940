/* Runs one of the strict readers on a fuzzer's bytes. */
#ifndef MARROW_TESTS_FUZZ_SUPPORT_IMPORT_H
#define MARROW_TESTS_FUZZ_SUPPORT_IMPORT_H

#include "core/os.h"

/* Aborts on a refusal with no message, and on a document that fails its check. */
void fuzz_import(const char *name, marrow_bytes bytes);

#endif
