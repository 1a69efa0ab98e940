/* Threads and clocks. */
#ifdef _WIN32

#include "core/windows/windows.h"

#include <process.h>
#include <stdlib.h>

#define STACK_BYTES (8 << 20) /* As on Linux; the default is 1 MiB. */

struct marrow_os_thread {
    HANDLE handle;
    void (*run)(void *user);
    void *user;
};

struct marrow_os_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
};

int marrow_os_processor_count(void)
{
    DWORD_PTR allowed = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? __builtin_popcountll(allowed)
                   : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

static unsigned __stdcall run_thread(void *user)
{
    const marrow_os_thread *thread = user;
    thread->run(thread->user);
    return 0;
}

marrow_os_thread *marrow_os_thread_start(void (*run)(void *user), void *user)
{
    marrow_os_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    thread->run = run;
    thread->user = user;
    thread->handle = (HANDLE)_beginthreadex(NULL, STACK_BYTES, run_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread->handle)
        return thread;
    free(thread);
    return NULL;
}

void marrow_os_thread_join(marrow_os_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

marrow_os_monitor *marrow_os_monitor_create(void)
{
    marrow_os_monitor *monitor = malloc(sizeof *monitor);
    if (monitor)
        *monitor = (marrow_os_monitor){SRWLOCK_INIT, CONDITION_VARIABLE_INIT};
    return monitor;
}

void marrow_os_monitor_free(marrow_os_monitor *monitor)
{
    free(monitor);
}
void marrow_os_monitor_enter(marrow_os_monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->lock);
}
void marrow_os_monitor_leave(marrow_os_monitor *monitor)
{
    ReleaseSRWLockExclusive(&monitor->lock);
}
void marrow_os_monitor_wait(marrow_os_monitor *monitor)
{
    SleepConditionVariableSRW(&monitor->changed, &monitor->lock, INFINITE, 0);
}
void marrow_os_monitor_wake_all(marrow_os_monitor *monitor)
{
    WakeAllConditionVariable(&monitor->changed);
}

void marrow_os_sleep(double seconds)
{
    Sleep((DWORD)(seconds * 1000));
}

double marrow_os_seconds(void)
{
    LARGE_INTEGER now, frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    return (double)now.QuadPart / (double)frequency.QuadPart;
}

#endif
