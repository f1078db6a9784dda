package dev.tenon.host.linux;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which library, or which version of one, has a name that this system lacks. Nothing here runs until a link has failed. */
final class MissingNames {
    /** The endings of a mathematical function's names for each type. */
    private static final String TYPES = "(f|l|f32x?|f64x?|f128)?";

    /** Each with the minor version of the first glibc whose libc, libm or loader has them. */
    private static final List<Names> ADDED = List.of(
            new Names(29, "getcpu|posix_spawn_file_actions_addf?chdir_np"),
            new Names(30, "getdents64|gettid|tgkill|twalk_r|(pthread_cond|sem)_clockwait"),
            new Names(30, "pthread_mutex_clocklock|pthread_rwlock_clock(rd|wr)lock"),
            new Names(31, "pthread_clockjoin_np"),
            new Names(32, "(pthread_attr_[gs]etsigmask|sigabbrev|sigdescr|strerrordesc|strerrorname)_np"),
            new Names(33, "mallinfo2|__x86_get_cpuid_feature_leaf"),
            new Names(34, "_Fork|close_range|closefrom|execveat|timespec_getres"),
            new Names(34, "posix_spawn_file_actions_addclosefrom_np|dn_(comp|expand|skipname)"),
            new Names(34, "res_(dn|hn|mail|own)ok|res_n?(mkquery|query|querydomain|search|send)"),
            new Names(35, "__memcmpeq|_dl_find_object|epoll_pwait2|__rseq_(flags|offset|size)"),
            new Names(35, "posix_spawn_file_actions_addtcsetpgrp_np|f(max|min)imum(_mag)?(_num)?" + TYPES),
            new Names(35, "(f|d|f32x?|f64x?)(fma|sqrt)" + TYPES),
            new Names(36, "arc4random(_buf|_uniform)?|c8rtomb|mbrtoc8|fs(config|mount|open|pick)|mount_setattr"),
            new Names(36, "move_mount|open_tree|pidfd_(getfd|open|send_signal)|process_m(advise|release)"),
            new Names(38, "__isoc23_\\w+|(str|wcs)l(cat|cpy)|__(str|wcs)l(cat|cpy)_chk"),
            new Names(39, "pidfd_(getpid|spawnp?)|posix_spawnattr_[gs]etcgroup_np|stdc_\\w+_u(c|s|i|l|ll)"),
            new Names(40, "(exp(2|10)m1|log(2|10)?p1)" + TYPES),
            new Names(41, "sched_[gs]etattr|(a?(cos|sin|tan)|atan2)pi" + TYPES),
            new Names(42, "__inet_(ntop|pton)_chk|cf[gs]et[io]baud|cfsetbaud|pthread_gettid_np|ul{0,2}abs"),
            new Names(42, "(compoundn|pown|powr|rootn|rsqrt)" + TYPES),
            new Names(43, "free(_aligned)?_sized|memalignment|memset_explicit|__memset_explicit_chk"),
            new Names(43, "mseal|openat2|umaxabs"));

    /** Each with the minor version of the first glibc against which they cannot be linked. */
    private static final List<Names> WITHDRAWN = List.of(
            new Names(30, "fattach|fdetach|(get|put)p?msg|isastream"),
            new Names(31, "stime|__\\w+_finite"),
            new Names(32, "_?sys_(errlist|nerr|siglist|sigabbrev)|sysctl|sstk"),
            new Names(33, "vtimes"),
            new Names(34, "__(malloc|realloc|memalign|free|after_morecore)_hook|__(default_)?morecore|pthread_yield"),
            new Names(34, "pthread_mutex(_consistent|attr_[gs]et(kind|robust))_np"),
            new Names(34, "__pthread_([gs]etspecific|once|(mutex|mutexattr|rwlock)_\\w+)"));

    /** Each with the first gcc whose libgcc has them. */
    private static final List<Names> OF_LIBGCC = List.of(
            new Names(12, "__(mul|div)hc3|__(eq|ne)hf2|__fix(uns)?hfti|__float(un)?tihf"),
            new Names(13, "__float(un)?[dt]ibf|__extendbfsf2|__trunc[hsdt]fbf2"),
            new Names(14, "__(mul|divmod|fix[a-z]f|float)bitint\\w*|__strub_\\w+|__hardcfr_check"),
            new Names(14, "__gcc_nested_func_ptr_\\w+|__arm_(sme_state|tpidr2_\\w+|za_disable)"));

    private static final String ONLY_STATIC_IN_LIBGCC =
            "__bid_\\w+|__dfp_\\w+|__morestack\\w*|__splitstack_\\w+|__(sse|avx)_(sav|res)ms64\\w+";
    private static final Pattern VERSIONED = Pattern.compile(".*@GLIBC_2\\.(\\d{1,3})");

    private record Names(int version, String pattern) {}

    private MissingNames() {}

    static @Nullable String explain(LinuxProcess process, String name) {
        String own = CLibraryCheck.version();
        int minor = CLibraryCheck.minorOf(own);
        Matcher versioned = VERSIONED.matcher(name);
        int added = versioned.matches() ? Integer.parseInt(versioned.group(1)) : versionOf(name, ADDED);
        if (added > minor) {
            return "hint: glibc 2." + added + " has it, and this system has " + own
                    + ": compile against the oldest glibc that the code is to run on";
        }
        int withdrawn = versionOf(name, WITHDRAWN);
        if (withdrawn != 0 && withdrawn <= minor) {
            return "hint: glibc has it before 2." + withdrawn + ", and this system has " + own
                    + ": compile against newer headers";
        }
        return inAnotherLibrary(process, name);
    }

    private static @Nullable String inAnotherLibrary(LinuxProcess process, String name) {
        int gcc = versionOf(name, OF_LIBGCC);
        if (gcc != 0) {
            return "hint: libgcc has it from gcc " + gcc + " on: add the libgcc.a of the compiler that made the code";
        } else if (name.matches(ONLY_STATIC_IN_LIBGCC)) {
            return "hint: libgcc.a has it: add that of the compiler that made the code";
        } else if (name.matches("_ZGV[b-ens][MN][0-9x].*")) {
            return "hint: the libmvec of a newer glibc has it";
        } else if (name.matches("__(res|dn)_\\w+|ns_\\w+|inet_net_(ntop|pton)")) {
            return "hint: libresolv has it: add -lresolv";
        } else if (name.matches("crypt(_r)?")) {
            return "hint: libcrypt has it: add -lcrypt";
        } else if (name.startsWith("__gcov_")) {
            return "hint: gcc's libgcov.a has it: add -lgcov";
        } else if (name.startsWith("__atomic_")) {
            return unlessInstalled(process, "libatomic.so.1");
        } else if (name.matches("_Unwind_\\w+|__gcc_personality_v0|__\\w+[dt][ifc][234]")) {
            return unlessInstalled(process, "libgcc_s.so.1");
        }
        return name.matches("_Z(T[VIS])?N?K?(S[tsaiod]|10__cxxabiv1).*|_Z(n[wa]|d[la]).*|__(cxa|gxx)_\\w+")
                ? unlessInstalled(process, "libstdc++.so.6")
                : null;
    }

    private static @Nullable String unlessInstalled(LinuxProcess process, String soname) {
        return DlHandle.openForGood(process, soname) == null
                ? "hint: " + soname + " has it, and is not installed"
                : null;
    }

    /** Zero if it is not listed. */
    private static int versionOf(String name, List<Names> table) {
        for (Names names : table) {
            if (name.matches(names.pattern())) {
                return names.version();
            }
        }
        return 0;
    }
}
