package dev.tenon.platform.macho.runtime;

import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.CRuntime;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.RuntimeArchive;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.x86_64.X86;
import dev.tenon.platform.macho.read.CNames;
import dev.tenon.platform.macho.read.SectionRoles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Darwin's C runtime on Linux: the names that mean the same in glibc, and adapters in C for those that do not. It is
 * one library on Darwin, so it has mathematics unasked, and here it has C++ too.
 */
public final class DarwinRuntime implements CRuntime {
    private static final String ADAPTER_PREFIX = "darwin_";
    private static final String HELPER_PREFIX = "__tenon_";
    private static final String LISTED = "hint: docs/macho.md lists what is adapted";

    private static final Set<String> LIBRARIES =
            Set.of("System", "c", "m", "pthread", "dl", "c++", "c++abi", "stdc++", "objc");
    /** glibc's meaning of these differs from Darwin's, or Darwin does not have them. */
    private static final List<String> OTHER_UNIT_NAMES = List.of(
            "on_exit",
            "__cxa_thread_atexit",
            "__cxa_thread_atexit_impl",
            "__pthread_atfork",
            "dlopen",
            "dlsym",
            "dladdr");

    private static final List<String> OBJECTIVE_C_PREFIXES =
            List.of("objc_", "_objc_", "OBJC_", "sel_", "class_", "protocol_", "__objc_");
    private static final List<String> SYSTEM_PREFIXES = List.of(
            "dispatch_",
            "_dispatch_",
            "mach_",
            "os_",
            "_os_",
            "_dyld_",
            "_mh_",
            "_NS",
            "NS",
            "CF",
            "__CF",
            "kCF",
            "kevent",
            "kqueue",
            "sysctl",
            "getsect",
            "malloc_",
            "pthread_",
            "__isPlatformVersion");

    private final Execution execution;
    private final HostRuntime glibc;
    private final @Nullable ArmCalls armCalls;
    private final RuntimeArchive adapters;

    public DarwinRuntime(Execution execution) {
        this.execution = execution;
        armCalls = execution.machine().equals(X86.MACHINE) ? null : new ArmCalls(execution);
        this.glibc = execution.runtime();
        adapters = new RuntimeArchive(glibc, "<tenon's adapters for Darwin>", "darwin");
    }

    /** Null on x86-64, where Darwin calls as Linux does. */
    public @Nullable ArmCalls armCalls() {
        return armCalls;
    }

    public static boolean isPartOfIt(String library) {
        return LIBRARIES.contains(library);
    }

    /** The names whose value is made for each unit, each with the helper that serves it. */
    public Map<String, String> perUnitNames() {
        Map<String, String> names = new HashMap<>(glibc.perUnitNames());
        for (String name : OTHER_UNIT_NAMES) {
            names.remove(name);
        }
        if (execution.policy().unloadsUnits()) {
            names.put("pthread_key_create", "unit_key_create");
            names.put("_tlv_atexit", "unit_tlv_atexit");
        }
        return names;
    }

    @Override
    public @Nullable Supply find(String name, RuntimeUse use, boolean weak) {
        if (armCalls != null && ArmCalls.whyRefused(name) != null) {
            return null;
        }
        String onHost = name.startsWith(HELPER_PREFIX) ? name : onHost(name);
        Supply same = onHost == null ? null : glibc.find(onHost, RuntimeUse.FULL, weak);
        if (same != null) {
            return same;
        }
        ObjectFile.Bound bound = CNames.boundOf(name);
        if (bound != null) {
            // Nothing has added to the section, so its two ends are one address. Any will do.
            return SectionRoles.isStandard(bound.output()) ? null : glibc.find("environ", RuntimeUse.FULL, weak);
        }
        // arm64 has only the newer structures, and so no suffix for them.
        Supply newer = armCalls == null ? null : adapters.find(ADAPTER_PREFIX + name + "$INODE64");
        return newer != null ? newer : adapters.find(ADAPTER_PREFIX.concat(name));
    }

    private @Nullable String onHost(String name) {
        if (armCalls != null && ArmCalls.returnsObject(name)) {
            return null;
        }
        return armCalls != null && name.equals("__stack_chk_guard") ? name : DarwinNames.onHost(name);
    }

    /** The runtime never calls a program's definition, but the compiler's own calls and the linker's may. */
    @Override
    public boolean mayUse(String name) {
        return name.startsWith("__")
                || startsWithAny(name, OBJECTIVE_C_PREFIXES)
                || find(name, RuntimeUse.FULL, true) != null;
    }

    @Override
    public @Nullable String whyMissing(String name) {
        int variant = name.indexOf('$');
        String refusal = armCalls == null ? null : ArmCalls.whyRefused(name);
        if (refusal != null) {
            return refusal;
        } else if (startsWithAny(name, OBJECTIVE_C_PREFIXES)) {
            return "Objective-C metadata is registered with an Objective-C runtime, and none that has this name is linked";
        } else if (name.startsWith(CNames.VERBATIM + "section$") || name.startsWith(CNames.VERBATIM + "segment$")) {
            return "the pieces of this section or segment do not lie side by side, so it has no bounds";
        } else if (name.startsWith("_Z") && name.contains("St3__1")) {
            return "it is part of libc++, which is not adapted; hint: link libc++ and libc++abi as static libraries";
        } else if (glibc.find(variant > 0 ? name.substring(0, variant) : name, RuntimeUse.FULL, true) != null) {
            return "it is not adapted: Linux has this name, but its meaning there is not known to match Darwin's (structures, flags and numbers differ); "
                    + LISTED;
        }
        return startsWithAny(name, SYSTEM_PREFIXES) ? "it is not adapted: it needs the real Darwin; " + LISTED : null;
    }

    private static boolean startsWithAny(String name, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
