package dev.tenon.platform.macho.runtime;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names whose meaning is known to be the same on Darwin as in glibc, libgcc and libstdc++. No other is bound to those. */
final class DarwinNames {
    private static final String STRINGS = """
            memchr memcmp memcpy memmove memset memccpy memmem bcmp bcopy bzero __bzero index rindex ffs ffsl ffsll swab \
            strcat strchr strcmp strcoll strcpy strcspn strdup strlen strncat strncmp strncpy strndup strnlen strpbrk \
            strrchr strsep strspn strstr strtok strtok_r strxfrm stpcpy stpncpy strcasecmp strncasecmp strcasestr \
            __memcpy_chk __memmove_chk __memset_chk __strcpy_chk __strncpy_chk __stpcpy_chk __stpncpy_chk __strcat_chk \
            __strncat_chk __sprintf_chk __snprintf_chk __vsprintf_chk __vsnprintf_chk __stack_chk_fail \
            sprintf snprintf vsprintf vsnprintf asprintf vasprintf dprintf vdprintf \
            isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit \
            toascii tolower toupper iswalnum iswalpha iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct \
            iswspace iswupper iswxdigit towlower towupper wcwidth wcswidth \
            wcscat wcschr wcscmp wcscoll wcscpy wcscspn wcsdup wcslen wcsncat wcsncmp wcsncpy wcsnlen wcspbrk wcsrchr \
            wcsspn wcsstr wcstok wcstod wcstof wcstold wcstol wcstoll wcstoul wcstoull wmemchr wmemcmp wmemcpy wmemmove \
            wmemset swprintf vswprintf btowc wctob mblen mbrlen mbrtowc mbsinit mbsrtowcs mbstowcs mbtowc wcrtomb \
            wcsrtombs wcstombs wctomb mbsnrtowcs wcsnrtombs wcsftime catopen catgets catclose \
            wcscasecmp wcsncasecmp wcpcpy wcpncpy wcsxfrm wcstoimax wcstoumax""";

    private static final String LIBRARY = """
            malloc calloc free valloc aligned_alloc posix_memalign abort exit _exit _Exit quick_exit \
            abs labs llabs imaxabs div ldiv lldiv imaxdiv atof atoi atol atoll strtod strtof strtold strtol strtoll \
            strtoul strtoull strtoimax strtoumax bsearch qsort lfind lsearch tdelete tfind tsearch twalk \
            rand rand_r srand random srandom drand48 erand48 jrand48 lrand48 mrand48 nrand48 srand48 getentropy \
            environ getenv putenv setenv unsetenv mkstemp mkdtemp tmpnam optarg opterr optind optopt getopt_long \
            time clock difftime mktime timegm gmtime gmtime_r localtime localtime_r asctime asctime_r ctime ctime_r \
            strftime strptime tzset tzname timezone daylight gettimeofday timespec_get nanosleep sleep usleep alarm pause \
            read write pread pwrite readv writev close dup dup2 pipe fsync ftruncate truncate isatty flock creat access \
            chdir fchdir getcwd chmod fchmod chown fchown umask mkdir mkfifo rmdir link symlink readlink unlink remove \
            rename munmap mprotect getpagesize gethostname getpid getppid getuid geteuid getgid getegid \
            mlock munlock posix_madvise utime times lockf lchown fdatasync preadv pwritev mkstemps ttyname getlogin \
            getdtablesize getloadavg getgroups getpgrp setsid seed48 lcong48 initstate setstate getopt_long_only \
            fork execl execle execlp execv execve execvp sched_yield \
            pthread_self pthread_equal pthread_exit pthread_detach pthread_getspecific pthread_setspecific \
            pthread_key_delete feclearexcept feraiseexcept fetestexcept fegetround fesetround \
            j0 j1 jn y0 y1 yn lgamma_r lgammaf_r lgammal_r""";

    /** Each also with f for float, and with l for long double. */
    private static final String MATHEMATICS = """
            acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs fdim floor \
            fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf \
            nan nearbyint nextafter nexttoward pow remainder remquo rint round scalbln scalbn sin sinh sqrt tan tanh \
            tgamma trunc cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj \
            creal csin csinh csqrt ctan ctanh""";

    private static final String COMPILER = """
            __divti3 __modti3 __udivti3 __umodti3 __divmodti4 __udivmodti4 __multi3 __ashlti3 __ashrti3 __lshrti3 \
            __fixdfti __fixsfti __fixxfti __fixunsdfti __fixunssfti __fixunsxfti __floattidf __floattisf __floattixf \
            __floatuntidf __floatuntisf __floatuntixf __muldc3 __mulsc3 __mulxc3 __divdc3 __divsc3 __divxc3 \
            __powidf2 __powisf2 __powixf2 __popcountdi2 __clear_cache __cpu_model __cpu_features2 __cpu_indicator_init \
            __gcc_personality_v0 _Unwind_Resume _Unwind_Resume_or_Rethrow _Unwind_RaiseException _Unwind_ForcedUnwind \
            _Unwind_DeleteException _Unwind_Backtrace _Unwind_GetCFA _Unwind_GetGR _Unwind_SetGR _Unwind_GetIP \
            _Unwind_GetIPInfo _Unwind_SetIP _Unwind_GetRegionStart _Unwind_GetLanguageSpecificData \
            _Unwind_GetDataRelBase _Unwind_GetTextRelBase _Unwind_FindEnclosingFunction backtrace \
            __atomic_load __atomic_store __atomic_exchange __atomic_compare_exchange""";

    /** The Itanium ABI, and the classes of std that libc++ keeps laid out as libstdc++ has them. */
    private static final String CXX = """
            __gxx_personality_v0 __dynamic_cast __cxa_allocate_exception __cxa_free_exception __cxa_throw __cxa_rethrow \
            __cxa_begin_catch __cxa_end_catch __cxa_get_exception_ptr __cxa_current_exception_type __cxa_call_unexpected \
            __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort __cxa_pure_virtual __cxa_deleted_virtual \
            __cxa_bad_cast __cxa_bad_typeid __cxa_throw_bad_array_new_length __cxa_demangle __cxa_atexit __cxa_finalize \
            _ZSt7nothrow _ZSt9terminatev _ZSt13set_terminatePFvvE _ZSt13get_terminatev _ZSt15set_new_handlerPFvvE \
            _ZSt15get_new_handlerv _ZSt18uncaught_exceptionv _ZSt19uncaught_exceptionsv _ZSt17__throw_bad_allocv""";

    private static final List<String> CXX_CLASSES = List.of(
            "St9type_info",
            "St9exception",
            "St13bad_exception",
            "St9bad_alloc",
            "St20bad_array_new_length",
            "St8bad_cast",
            "St10bad_typeid",
            "St11logic_error",
            "St12domain_error",
            "St16invalid_argument",
            "St12length_error",
            "St12out_of_range",
            "St13runtime_error",
            "St11range_error",
            "St14overflow_error",
            "St15underflow_error");

    private static final Map<String, String> RENAMED = Map.of(
            "__exp10", "exp10",
            "__exp10f", "exp10f",
            // glibc's own moves options in front of the other arguments.
            "getopt", "__posix_getopt");

    private static final Set<String> SAME = new HashSet<>(2048);

    static {
        for (String names : List.of(STRINGS, LIBRARY, MATHEMATICS, COMPILER, CXX)) {
            Collections.addAll(SAME, names.split(" ", -1));
        }
        for (String name : MATHEMATICS.split(" ", -1)) {
            SAME.add(name.concat("f"));
            SAME.add(name.concat("l"));
        }
    }

    private DarwinNames() {}

    /** What the host's libraries call it; null if it is not known to mean the same there. */
    static @Nullable String onHost(String name) {
        return SAME.contains(name) || (name.startsWith("_Z") && isOfCxxAbi(name)) ? name : RENAMED.get(name);
    }

    static boolean isOfLongDouble(String name) {
        return name.endsWith("l")
                && (" " + MATHEMATICS + " ").contains(" " + name.substring(0, name.length() - 1) + " ");
    }

    private static boolean isOfCxxAbi(String name) {
        if (name.startsWith("_Znw") || name.startsWith("_Zna") || name.startsWith("_Zdl") || name.startsWith("_Zda")) {
            return true;
        }
        // Type information, a virtual table or a member. The type follows.
        boolean table = name.startsWith("_ZTI") || name.startsWith("_ZTS") || name.startsWith("_ZTV");
        String type =
                table || name.startsWith("_ZNK") ? name.substring(4) : name.startsWith("_ZN") ? name.substring(3) : "";
        for (String known : CXX_CLASSES) {
            if (type.startsWith(known)) {
                return true;
            }
        }
        return table && (type.startsWith("N10__cxxabiv1") || isFundamental(type));
    }

    /** Such as i for int, Dn for the type of nullptr, or PKc for a pointer to constant char. */
    private static boolean isFundamental(String type) {
        String pointee = type.startsWith("PK") ? type.substring(2) : type.startsWith("P") ? type.substring(1) : type;
        return pointee.length() == 1 || (pointee.length() == 2 && pointee.startsWith("D"));
    }
}
