/* The threads that linked code starts. Windows tells only real images of them, so they begin and end here. */
#include "coff/thread.h"

struct start {
    void *function, *argument;
};

HANDLE create_thread(void *, size_t, void *, void *, DWORD, void *) REAL(CreateThread);
HANDLE ucrt_begin_ex(void *, size_t, void *, void *, DWORD, void *) REAL(_beginthreadex);
HANDLE msvcrt_begin_ex(void *, size_t, void *, void *, DWORD, void *) MSVCRT(_beginthreadex);
intptr_t ucrt_begin(void *, unsigned, void *) REAL(_beginthread);
intptr_t msvcrt_begin(void *, unsigned, void *) MSVCRT(_beginthread);

static DWORD run(struct start *stored) {
    struct start start = *stored;
    free(stored);
    this_thread()->is_started_by_code = true;
    catch_up();
    DWORD result = in_top_frame(start.function, (intptr_t)start.argument, 0, 0);
    end_this_thread();
    return result;
}

static struct start *store(void *function, void *argument) {
    struct start *start = allocate(sizeof *start);
    *start = (struct start){function, argument};
    return start;
}

#define WITH_HANDLE(label, name, real)                                                                                 \
    NAMED(HANDLE, label, name, void *security, size_t stack, void *function, void *argument, DWORD flags, void *id) {  \
        struct start *start = store(function, argument);                                                               \
        HANDLE thread = real(security, stack, function ? run : NULL, start, flags, id);                                \
        if (!thread) free(start);                                                                                      \
        return thread;                                                                                                 \
    }

#define DETACHED(label, name, real)                                                                                    \
    NAMED(intptr_t, label, name, void *function, unsigned stack, void *argument) {                                     \
        struct start *start = store(function, argument);                                                               \
        intptr_t thread = real(function ? run : NULL, stack, start);                                                   \
        if (thread == -1) free(start);                                                                                 \
        return thread;                                                                                                 \
    }

WITH_HANDLE("own.CreateThread", own_create_thread, create_thread)
WITH_HANDLE("own.ucrtbase._beginthreadex", own_ucrt_begin_ex, ucrt_begin_ex)
WITH_HANDLE("own.msvcrt._beginthreadex", own_msvcrt_begin_ex, msvcrt_begin_ex)
DETACHED("own.ucrtbase._beginthread", own_ucrt_begin, ucrt_begin)
DETACHED("own.msvcrt._beginthread", own_msvcrt_begin, msvcrt_begin)
