/* MSVC's throw. The runtime's own asks Windows which image the type's description is in, and Windows knows of none. */
#include "support.h"

enum { FORMAT_VERSION = 0x19930520 };

extern char __ImageBase[];

OWN(void, _CxxThrowException, void *object, void *type) {
    void *image = NULL;
    if (type && !RtlPcToFileHeader(type, &image)) image = __ImageBase;
    ULONG_PTR parameters[] = {FORMAT_VERSION, (ULONG_PTR)object, (ULONG_PTR)type, (ULONG_PTR)image};
    RaiseException(MICROSOFT_THROW, EXCEPTION_NONCONTINUABLE, ARRAYSIZE(parameters), parameters);
}
