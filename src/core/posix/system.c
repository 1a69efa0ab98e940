/* Libraries, the environment and what the machine has. */
#ifndef _WIN32

#include "core/posix/posix.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/statvfs.h>
#include <unistd.h>

marrow_os_function *marrow_os_library_function(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    return handle ? (marrow_os_function *)dlsym(handle, name) : NULL;
}

const char *marrow_os_library_fault(void)
{
    const char *fault = dlerror();
    return fault ? fault : "no reason given";
}

/* setenv could free the list under another thread's getenv. Lending a copy, which is never freed,
 * cannot; and it leaves nothing behind for the host's children. */
void marrow_os_library_load_with(const char *library, const char *setting)
{
#ifdef __linux__
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char **volatile lent;
    pthread_mutex_lock(&lock);
    char **own = environ;
    size_t count = 0;
    while (own && own[count])
        count++;
    if (!lent && (lent = calloc(count + 2, sizeof *lent))) {
        for (size_t i = 0; i < count; i++)
            lent[i] = own[i];
        lent[count] = (char *)setting; /* Last, since getenv takes the first. */
        environ = lent;
        dlopen(library, RTLD_LAZY | RTLD_LOCAL);
        if (environ == lent)
            environ = own;
    }
    pthread_mutex_unlock(&lock);
#else
    (void)setting;
    dlopen(library, RTLD_LAZY | RTLD_LOCAL);
#endif
}

uint64_t marrow_os_memory(void)
{
    long pages = sysconf(_SC_PHYS_PAGES), size = sysconf(_SC_PAGESIZE);
    return pages > 0 && size > 0 ? (uint64_t)pages * (uint64_t)size : 0;
}

uint64_t marrow_os_free_space(const char *folder)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || !disk.f_blocks)
        return UINT64_MAX;
    return (uint64_t)disk.f_bavail * disk.f_frsize;
}

const char *marrow_os_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void marrow_os_set_variable(const char *name, const char *value)
{
    setenv(name, value, 1);
}

marrow_status marrow_os_secret(void *bytes, size_t size, marrow_error *error)
{
    if (getentropy(bytes, size) == 0)
        return MARROW_OK;
    return marrow_fail(error, MARROW_IO_ERROR, "the system gives no random numbers (%s)",
                       strerror(errno));
}

#endif
