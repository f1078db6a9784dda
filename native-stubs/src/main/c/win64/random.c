/* The system's random numbers, by each of their names. */
#include "win64.h"
#include <errno.h>
#include <sys/random.h>

enum { BCRYPT_USE_SYSTEM_PREFERRED_RNG = 2, BCRYPT_RNG_ALG_HANDLE = 0x81, CRYPT_SILENT = 0x40, PROVIDER = 32 };
#define CRYPT_VERIFYCONTEXT 0xf0000000
#define STATUS_INVALID_HANDLE 0xc0000008
#define NTE_BAD_KEYSET 0x80090016

/* Few callers look at the result, so a failure must not return. */
ADAPT(int, ProcessPrng, char *bytes, size_t size) {
    for (ssize_t count; size > 0; bytes += count, size -= count) {
        while ((count = getrandom(bytes, size, 0)) < 0)
            if (errno != EINTR) give_up("the system gives no random numbers");
    }
    return true;
}

/* RtlGenRandom */
ADAPT(int, SystemFunction036, void *bytes, uint32_t size) { return win64_ProcessPrng(bytes, size); }

ADAPT(int, rand_s, uint32_t *number) {
    REQUIRE(number);
    return win64_SystemFunction036(number, sizeof *number), 0;
}

ADAPT(uint32_t, BCryptGenRandom, uintptr_t algorithm, void *bytes, uint32_t size, uint32_t flags) {
    if (algorithm ? algorithm != BCRYPT_RNG_ALG_HANDLE : !(flags & BCRYPT_USE_SYSTEM_PREFERRED_RNG)) return STATUS_INVALID_HANDLE;
    return win64_ProcessPrng(bytes, size), 0;
}

/* There is only the default provider, and no store of keys. */
ADAPT(int, CryptAcquireContextA, uintptr_t *context, const void *container, const void *provider, UNUSED uint32_t type, uint32_t flags) {
    if (container || provider || (flags & ~CRYPT_SILENT) != CRYPT_VERIFYCONTEXT) return fail_with(NTE_BAD_KEYSET);
    return *context = PROVIDER, true;
}
ALSO(CryptAcquireContextW, CryptAcquireContextA);

ADAPT(int, CryptReleaseContext, uintptr_t context) { return context == PROVIDER || fail_with(ERROR_INVALID_PARAMETER); }

ADAPT(int, CryptGenRandom, uintptr_t context, uint32_t size, void *bytes) {
    return context == PROVIDER ? win64_ProcessPrng(bytes, size) : fail_with(ERROR_INVALID_PARAMETER);
}
