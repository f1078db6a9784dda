package dev.tenon.platform.coff.runtime;

import dev.tenon.platform.coff.link.AdaptedLinkage;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the names of Windows' libraries, and of the functions that are not adapted, stand for. */
public final class WindowsNames {

    private static final String LISTED = "hint: docs/coff.md lists what is adapted";

    /** What the two toolchains add to every link. Microsoft's also have a form for debugging, which ends in a d. */
    private static final Set<String> LIBRARIES = Set.of(("advapi32 c c++ cmt cpmt gcc gcc_eh gcc_s kernel32"
                    + " legacy_stdio_definitions m mingw32 mingwex moldname msvcprt msvcrt ntdll oldnames pthread shell32"
                    + " ssp ssp_nonshared stdc++ ucrt ucrtbase user32 uuid vcruntime winpthread")
            .split(" ", -1));

    private static final List<String> DLLS = List.of(
            "kernel32",
            "kernelbase",
            "advapi32",
            "bcrypt",
            "msvcr",
            "ucrt",
            "vcruntime",
            "api-ms-win-c",
            "libwinpthread");

    private static final Set<String> EXCEPTIONS = Set.of(
            AdaptedLinkage.STRUCTURED_HANDLER,
            "_CxxThrowException",
            "__cxa_allocate_exception",
            "__cxa_free_exception",
            "__cxa_throw",
            "__cxa_rethrow",
            "_local_unwind",
            "RaiseException",
            "AddVectoredExceptionHandler",
            "SetUnhandledExceptionFilter");
    private static final List<String> EXCEPTION_PREFIXES = List.of(
            "_Unwind_",
            "RtlUnwind",
            "RtlVirtualUnwind",
            "RtlLookupFunctionEntry",
            "RtlCaptureContext",
            "__std_exception_");

    private WindowsNames() {}

    /** Whether a library's name, as {@code -l} or {@code /DEFAULTLIB} gives it, means the C runtime. */
    public static boolean isRuntimeLibrary(String library) {
        return isOneOf(LIBRARIES, library);
    }

    static boolean isOneOf(Set<String> stems, String library) {
        String name = library.toLowerCase(Locale.ROOT);
        name = name.substring(name.startsWith("lib") ? 3 : 0, name.length() - (name.endsWith(".lib") ? 4 : 0));
        return stems.contains(name)
                || (name.length() > 3 && name.endsWith("d") && stems.contains(name.substring(0, name.length() - 1)));
    }

    static boolean isRuntimeDll(String dll) {
        String name = dll.toLowerCase(Locale.ROOT);
        for (String part : DLLS) {
            if (name.startsWith(part)) {
                return true;
            }
        }
        return false;
    }

    /** MinGW's type information is laid out as Linux's: the vtables of its records, and that of the built-in types. */
    static boolean isPortableTypeInformation(String name) {
        if (name.startsWith("_ZTVN10__cxxabiv1")) {
            return true;
        }
        int type = name.startsWith("_ZTIPK") ? 6 : name.startsWith("_ZTIP") ? 5 : 4;
        return name.startsWith("_ZTI") && name.length() == type + (name.startsWith("D", type) ? 2 : 1);
    }

    /** The variables that {@code __builtin_cpu_supports} reads have one layout on every system. */
    static boolean describesProcessor(String name) {
        return name.equals("__cpu_model") || name.equals("__cpu_features2");
    }

    static @Nullable String whyMissing(String name, boolean onLinux, boolean imported) {
        if (EXCEPTIONS.contains(name) || EXCEPTION_PREFIXES.stream().anyMatch(name::startsWith)) {
            return "it is not adapted: Windows exceptions need the real system's unwinder";
        } else if (name.startsWith("_ZSt")
                || name.startsWith("_ZNSt")
                || name.startsWith("_ZNKSt")
                || name.contains("@std@@")) {
            return "it is part of the C++ standard library, which is not adapted; " + LISTED;
        } else if (onLinux) {
            return "it is not adapted: Linux has this name, but its meaning there is not known to match Windows'"
                    + " (long, wchar_t, long double, structures and flags differ); " + LISTED;
        }
        return imported || name.startsWith("_")
                ? "if it is a name of Windows or of its C runtime, it is not adapted; " + LISTED
                : null;
    }
}
