/* The POSIX side: Linux and macOS. */
#ifndef _WIN32

#include "core/bounds.h"
#include "core/os_shared.h"
#include "core/text.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#ifdef __APPLE__
#include <xlocale.h>
#define st_mtim st_mtimespec
#define UTF8_LOCALE "UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

struct marrow_os_thread {
    pthread_t handle;
    void (*run)(void *user);
    void *user;
};

struct marrow_os_monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

int marrow_os_processor_count(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (int)count : 1;
}

static void *run_thread(void *user)
{
    const marrow_os_thread *thread = user;
    thread->run(thread->user);
    return NULL;
}

marrow_os_thread *marrow_os_thread_start(void (*run)(void *user), void *user)
{
    marrow_os_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    thread->run = run;
    thread->user = user;
    if (pthread_create(&thread->handle, NULL, run_thread, thread) == 0)
        return thread;
    free(thread);
    return NULL;
}

void marrow_os_thread_join(marrow_os_thread *thread)
{
    pthread_join(thread->handle, NULL);
    free(thread);
}

marrow_os_monitor *marrow_os_monitor_create(void)
{
    marrow_os_monitor *monitor = malloc(sizeof *monitor);
    if (monitor)
        *monitor = (marrow_os_monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    return monitor;
}

void marrow_os_monitor_free(marrow_os_monitor *monitor)
{
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->lock);
    free(monitor);
}

void marrow_os_monitor_enter(marrow_os_monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
}
void marrow_os_monitor_leave(marrow_os_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}
void marrow_os_monitor_wait(marrow_os_monitor *monitor)
{
    pthread_cond_wait(&monitor->changed, &monitor->lock);
}
void marrow_os_monitor_wake_all(marrow_os_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}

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

void marrow_os_sleep(double seconds)
{
    poll(NULL, 0, (int)(seconds * 1000));
}

double marrow_os_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void *marrow_os_locale_use_c(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : NULL;
}

void marrow_os_locale_restore(void *previous)
{
    if (previous)
        freelocale(uselocale(previous));
}

marrow_os_file_info marrow_os_file_stat(const char *path)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return (marrow_os_file_info){0};
    return (marrow_os_file_info){
        .exists = true,
        .is_folder = S_ISDIR(found.st_mode),
        .size = (uint64_t)found.st_size,
        .modified = (int64_t)found.st_mtim.tv_sec * 1000000000 + found.st_mtim.tv_nsec,
        .identity = {(uint64_t)found.st_dev, (uint64_t)found.st_ino},
    };
}

char *marrow_os_real_path(marrow_arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    char *copy = resolved ? marrow_arena_format(arena, "%s", resolved) : NULL;
    free(resolved);
    return copy;
}

static marrow_status fail_reading(const char *path, marrow_error *error)
{
    return marrow_fail(error, MARROW_IO_ERROR, MARROW_CANNOT_READ, path, strerror(errno));
}

static marrow_status check_readable(const char *path, int file, size_t *size, marrow_error *error)
{
    struct stat found;
    if (fstat(file, &found) != 0)
        return fail_reading(path, error);
    MARROW_TRY(marrow_os_check_file(path, S_ISREG(found.st_mode), (uint64_t)found.st_size, error));
    *size = (size_t)found.st_size;
    return MARROW_OK;
}

static marrow_status open_for_reading(const char *path, int *file, size_t *size,
                                      marrow_error *error)
{
    *file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* A pipe must not hang the open. */
    if (*file < 0)
        return fail_reading(path, error);
    marrow_status status = check_readable(path, *file, size, error);
    if (status != MARROW_OK)
        close(*file);
    return status;
}

marrow_status marrow_os_file_read(marrow_arena *arena, const char *path, marrow_bytes *bytes,
                                  marrow_error *error)
{
    int file = -1;
    size_t size = 0, done = 0;
    MARROW_TRY(open_for_reading(path, &file, &size, error));
    uint8_t *data = marrow_arena_allocate(arena, size + 1, 1);
    marrow_status status = data ? MARROW_OK : MARROW_OUT_OF_MEMORY;
    while (status == MARROW_OK && done < size) {
        ssize_t count = read(file, data + done, size - done);
        if (count == 0)
            break;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            status = fail_reading(path, error);
    }
    close(file);
    *bytes = (marrow_bytes){data, done};
    return status;
}

marrow_status marrow_os_file_map(const char *path, marrow_bytes *bytes, marrow_error *error)
{
    int file = -1;
    size_t size = 0;
    MARROW_TRY(open_for_reading(path, &file, &size, error));
    const void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : "";
    marrow_status status = MARROW_OK;
    if (data == MAP_FAILED)
        status = errno == ENOMEM ? MARROW_OUT_OF_MEMORY : fail_reading(path, error);
    else
        *bytes = (marrow_bytes){data, size};
    close(file);
    return status;
}

void marrow_os_file_unmap(marrow_bytes bytes)
{
    if (bytes.size)
        munmap((void *)bytes.data, bytes.size);
}

static marrow_status fail_writing(const char *path, int cause, marrow_error *error)
{
    return marrow_fail(error, MARROW_IO_ERROR, MARROW_CANNOT_WRITE, path, strerror(cause));
}

static bool write_all(int file, marrow_bytes piece)
{
    for (size_t done = 0; done < piece.size;) {
        ssize_t count = write(file, piece.data + done, piece.size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

/* Creates a hidden file in the folder of `path`, under a name that no other writer has. */
static int create_beside(const char *path, char *name, size_t name_size)
{
    int folder_length = (int)(marrow_path_name(path) - path);
    for (int attempt = 0;; attempt++) {
        snprintf(name, name_size, "%.*s.marrow-%ld-%d.tmp", folder_length, path, (long)getpid(),
                 attempt);
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

marrow_status marrow_os_file_write(const char *path, const marrow_bytes *pieces, size_t piece_count,
                                   marrow_error *error)
{
    size_t name_size = strlen(path) + 64;
    char *temporary = malloc(name_size);
    if (!temporary)
        return MARROW_OUT_OF_MEMORY;
    int file = create_beside(path, temporary, name_size);
    bool done = file >= 0;
    for (size_t i = 0; done && i < piece_count; i++)
        done = write_all(file, pieces[i]);
    done = done && fsync(file) == 0;
    if (file >= 0)
        done = close(file) == 0 && done;
    done = done && rename(temporary, path) == 0;
    int cause = errno;
    if (!done && file >= 0)
        unlink(temporary);
    free(temporary);
    return done ? MARROW_OK : fail_writing(path, cause, error);
}

marrow_status marrow_os_appender_open(const char *path, marrow_os_appender *appender,
                                      marrow_error *error)
{
    *appender = (marrow_os_appender){0};
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return fail_writing(path, errno, error);
    bool taken = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    struct stat found;
    /* Its last holder may have removed it between the two calls above. */
    if (taken || fstat(file, &found) != 0 || found.st_nlink == 0)
        close(file);
    else
        *appender = (marrow_os_appender){path, file, (uint64_t)found.st_size};
    return MARROW_OK;
}

marrow_status marrow_os_appender_write(marrow_os_appender *appender, marrow_bytes bytes,
                                       marrow_error *error)
{
    if (!write_all(appender->file, bytes))
        return fail_writing(appender->path, errno, error);
    appender->size += bytes.size;
    return MARROW_OK;
}

marrow_status marrow_os_appender_empty(marrow_os_appender *appender, marrow_error *error)
{
    if (ftruncate(appender->file, 0) != 0)
        return fail_writing(appender->path, errno, error);
    appender->size = 0;
    return MARROW_OK;
}

void marrow_os_appender_close(marrow_os_appender *appender)
{
    if (!appender->path)
        return;
    if (!appender->size)
        unlink(appender->path);
    close(appender->file);
    appender->path = NULL;
}

marrow_status marrow_os_file_stream(const char *path, marrow_os_reader *take, void *user,
                                    marrow_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return fail_reading(path, error);
    uint8_t piece[1 << 16];
    marrow_status status = MARROW_OK;
    for (ssize_t count; status == MARROW_OK && (count = read(file, piece, sizeof piece)) != 0;) {
        if (count > 0)
            status = take(user, (marrow_bytes){piece, (size_t)count});
        else if (errno != EINTR)
            status = fail_reading(path, error);
    }
    close(file);
    return status;
}

marrow_status marrow_os_file_rename(const char *from, const char *to, marrow_error *error)
{
    return rename(from, to) == 0 ? MARROW_OK : fail_writing(to, errno, error);
}

void marrow_os_file_remove(const char *path)
{
    unlink(path);
}

bool marrow_os_is_link(const char *path)
{
    struct stat found;
    return lstat(path, &found) == 0 && S_ISLNK(found.st_mode);
}

static void write_lower_case(const char *text, char *lower)
{
    mbstate_t reading = {0}, writing = {0};
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t letter = 0;
        size_t length = mbrtowc(&letter, text, (size_t)(end - text), &reading);
        if (length > (size_t)(end - text)) { /* Not UTF-8: the byte stands for itself. */
            reading = (mbstate_t){0};
            *lower++ = *text++;
        } else {
            lower += wcrtomb(lower, (wchar_t)towlower((wint_t)letter), &writing);
            text += length;
        }
    }
}

char *marrow_os_fold_case(marrow_arena *arena, const char *text)
{
    /* A letter's lower case takes at most twice its bytes. */
    char *lower = marrow_arena_allocate(arena, strlen(text) + 1, 2);
    if (!lower)
        return NULL;
    locale_t unicode = newlocale(LC_CTYPE_MASK, UTF8_LOCALE, (locale_t)0);
    void *previous = unicode ? uselocale(unicode) : NULL;
    write_lower_case(text, lower);
    marrow_os_locale_restore(previous);
    return lower;
}

static marrow_status read_names(marrow_arena *arena, DIR *folder, marrow_os_listing *listing)
{
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        MARROW_TRY(marrow_os_listing_add(arena, listing, entry->d_name));
    marrow_os_listing_sort(listing);
    return MARROW_OK;
}

marrow_status marrow_os_folder_list(marrow_arena *arena, const char *path,
                                    marrow_os_listing *listing, marrow_error *error)
{
    *listing = (marrow_os_listing){0};
    DIR *folder = opendir(path);
    if (!folder)
        return fail_reading(path, error);
    marrow_status status = read_names(arena, folder, listing);
    closedir(folder);
    return status;
}

marrow_status marrow_os_folder_create(const char *path, marrow_error *error)
{
    char *part = strdup(path);
    if (!part)
        return MARROW_OUT_OF_MEMORY;
    int cause = ENOTDIR;
    for (size_t end = 1, length = strlen(path); end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        part[end] = '\0';
        if (mkdir(part, 0777) != 0 && errno != EEXIST && cause == ENOTDIR)
            cause = errno;
        part[end] = path[end];
    }
    free(part);
    return marrow_os_file_stat(path).is_folder ? MARROW_OK : fail_writing(path, cause, error);
}

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

static int open_folder(const char *path)
{
    return open(path, FOLDER_FLAGS);
}

marrow_status marrow_os_scratch_create(marrow_arena *arena, const char *output,
                                       marrow_os_scratch *scratch, marrow_error *error)
{
    int folder_length = (int)(marrow_path_name(output) - output);
    for (;;) {
        char *path = NULL;
        MARROW_FORMAT(arena, path, "%.*s" MARROW_SCRATCH_PREFIX "XXXXXX", folder_length, output);
        if (!mkdtemp(path))
            return fail_writing(output, errno, error);
        int lock = open_folder(path);
        if (lock < 0 && errno != ENOENT)
            return fail_writing(output, errno, error);
        if (lock < 0)
            continue;
        /* Where there are no locks, a sweep cannot take one either. */
        flock(lock, LOCK_EX);
        if (marrow_os_file_stat(path).exists) {
            *scratch = (marrow_os_scratch){path, lock};
            return MARROW_OK;
        }
        close(lock); /* Another process swept it before it was locked. */
    }
}

/* By handles, so that no link can lead it out of the folder. */
static void empty_folder(int folder, const char *path)
{
    marrow_arena arena = {0};
    marrow_os_listing files;
    marrow_os_folder_list(&arena, path, &files, NULL);
    for (size_t i = 0; i < files.count; i++) {
        const char *name = files.names[i];
        if (unlinkat(folder, name, 0) == 0)
            continue;
        const char *inner_path = marrow_arena_format(&arena, "%s/%s", path, name);
        int inner = inner_path ? openat(folder, name, FOLDER_FLAGS) : -1;
        if (inner < 0)
            continue;
        empty_folder(inner, inner_path);
        close(inner);
        unlinkat(folder, name, AT_REMOVEDIR);
    }
    marrow_arena_release(&arena);
}

void marrow_os_scratch_remove(marrow_os_scratch *scratch)
{
    if (!scratch->path)
        return;
    empty_folder(scratch->lock, scratch->path);
    rmdir(scratch->path);
    close(scratch->lock);
    scratch->path = NULL;
}

marrow_status marrow_os_secret(void *bytes, size_t size, marrow_error *error)
{
    if (getentropy(bytes, size) == 0)
        return MARROW_OK;
    return marrow_fail(error, MARROW_IO_ERROR, "the system gives no random numbers (%s)",
                       strerror(errno));
}

void marrow_os_scratch_sweep(const char *folder)
{
    marrow_arena arena = {0};
    marrow_os_listing entries;
    marrow_os_folder_list(&arena, folder, &entries, NULL);
    for (size_t i = 0; i < entries.count; i++) {
        if (strncmp(entries.names[i], MARROW_SCRATCH_PREFIX, strlen(MARROW_SCRATCH_PREFIX)) != 0)
            continue;
        char *path = marrow_arena_format(&arena, "%s/%s", folder, entries.names[i]);
        marrow_os_scratch scratch = {path, path ? open_folder(path) : -1};
        if (scratch.lock < 0)
            continue;
        if (flock(scratch.lock, LOCK_EX | LOCK_NB) == 0)
            marrow_os_scratch_remove(&scratch);
        else
            close(scratch.lock);
    }
    marrow_arena_release(&arena);
}

static _Noreturn void become_child(const char *const *arguments, bool is_self, int output,
                                   pid_t parent)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() == parent && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(nowhere, STDERR_FILENO) >= 0) {
#ifdef __linux__
        if (is_self)
            execv("/proc/self/exe", (char *const *)arguments);
#else
        (void)is_self;
#endif
        execvp(arguments[0], (char *const *)arguments);
    }
    _exit(127);
}

static marrow_status fail_starting(int cause, marrow_error *error)
{
    return marrow_fail(error, MARROW_IO_ERROR, "cannot start a process (%s); lower --jobs",
                       strerror(cause));
}

static marrow_status start_process(const char *const *arguments, bool is_self,
                                   marrow_os_process *process, marrow_error *error)
{
    int ends[2];
    if (pipe(ends) != 0)
        return fail_starting(errno, error);
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    signal(SIGCHLD, SIG_DFL); /* If it was inherited as ignored, exit codes would be lost. */
    pid_t parent = getpid(), child = fork();
    if (child == 0)
        become_child(arguments, is_self, ends[1], parent);
    int cause = errno;
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return fail_starting(cause, error);
    }
    *process = (marrow_os_process){.id = child, .pipe = ends[0]};
    return MARROW_OK;
}

marrow_status marrow_os_process_start(const char *const *arguments, marrow_os_process *process,
                                      marrow_error *error)
{
    return start_process(arguments, true, process, error);
}

marrow_status marrow_os_process_launch(const char *const *arguments, marrow_os_process *process,
                                       marrow_error *error)
{
    return start_process(arguments, false, process, error);
}

static void reap(marrow_os_process *process)
{
    int status = 0;
    while (waitpid(process->id, &status, 0) < 0 && errno == EINTR)
        continue;
    close(process->pipe);
    process->id = 0;
    process->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    process->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static marrow_status collect_output(marrow_arena *arena, marrow_os_process *process)
{
    enum {
        PIECE = 1 << 14
    };
    MARROW_RESERVE(arena, process->output, process->output_size + PIECE + 1);
    ssize_t count = read(process->pipe, process->output + process->output_size, PIECE);
    if (count > 0)
        process->output_size += (size_t)count;
    else if (count == 0 || errno != EINTR)
        reap(process);
    return MARROW_OK;
}

marrow_status marrow_os_process_wait(marrow_arena *arena, marrow_os_process *processes, int count,
                                     double seconds)
{
    struct pollfd pipes[MARROW_MAX_THREADS];
    for (int i = 0; i < count; i++)
        pipes[i] = (struct pollfd){processes[i].id ? processes[i].pipe : -1, POLLIN, 0};
    poll(pipes, (nfds_t)count, (int)(seconds * 1000));
    for (int i = 0; i < count; i++) {
        if (pipes[i].revents)
            MARROW_TRY(collect_output(arena, &processes[i]));
    }
    return MARROW_OK;
}

void marrow_os_process_kill(marrow_os_process *process)
{
    if (!process->id)
        return;
    kill(process->id, SIGKILL);
    reap(process);
}

void marrow_os_set_variable(const char *name, const char *value)
{
    setenv(name, value, 1);
}

const char *marrow_os_signal_name(int signal)
{
    return strsignal(signal);
}

void marrow_os_catch_interrupts(void (*handler)(int signal))
{
    struct sigaction action = {.sa_flags = SA_RESTART}, hang_up;
    action.sa_handler = handler ? handler : SIG_DFL;
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) /* nohup */
        sigaction(SIGHUP, &action, NULL);
}

int marrow_os_terminal_width(void)
{
    const char *kind = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (kind && strcmp(kind, "dumb") == 0))
        return 0;
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return size.ws_col ? size.ws_col : 80;
}

#endif
