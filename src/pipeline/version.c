#include "marrow.h"

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

const char *marrow_version(void)
{
    return TEXT(MARROW_VERSION_MAJOR) "." TEXT(MARROW_VERSION_MINOR) "." TEXT(MARROW_VERSION_PATCH);
}
