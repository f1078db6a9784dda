package dev.tenon.host.linux;

import dev.tenon.core.Library;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeHost;
import dev.tenon.host.RuntimeArchive;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a name in glibc, the compiler's helpers or the C++ runtime, in the order of {@code cc}'s link. Needs the link lock. */
abstract class GlibcSearch {
    static final List<String> LOADER_FUNCTIONS = List.of("dlopen", "dlsym", "dladdr");

    private static final List<String> STATIC_ARCHIVES = List.of("libgcc.a", "libc_nonshared.a");

    /** It is in neither archive, and every program would open both for it, since Tenon's helpers have cleanups. */
    private static final String C_PERSONALITY = "__gcc_personality_v0";

    private final SessionContext session;
    private final HostRuntime runtime;
    private final NativeHost host;
    private final Map<String, Found> found = new HashMap<>();

    /** Stands in for those archives where they are not installed, or are older than the compiler that made the code. */
    private final RuntimeArchive nonshared;

    private @Nullable Library archives;
    private int archivesAdded;

    private record Found(GlibcPart part, Supply supply) {}

    GlibcSearch(SessionContext session, HostRuntime runtime, NativeHost host) {
        this.session = session;
        this.runtime = runtime;
        this.host = host;
        nonshared = new RuntimeArchive(runtime, "<tenon's runtime>", "nonshared");
    }

    /** 0 if the part lacks the name. */
    abstract long addressIn(GlibcPart part, String name);

    /** Whether the C library may look for a name in the program, though it has none such itself. */
    static boolean isReserved(String name) {
        return name.startsWith("argp_") || name.startsWith("__");
    }

    /** The part in which a name has been found. */
    @Nullable
    GlibcPart partOf(String name) {
        Found known = found.get(name);
        return known == null ? null : known.part();
    }

    @Nullable
    Supply search(String reference, RuntimeUse use, boolean weak) {
        String name = reference.equals("__stack_chk_fail_local") ? "__stack_chk_fail" : reference;
        Found known = found.get(name);
        if (known != null) {
            return use == RuntimeUse.FULL || known.part().option.isEmpty() ? known.supply() : null;
        }
        for (GlibcPart part : GlibcPart.values()) {
            // As in cc's own link, the static helpers come before their shared copies.
            boolean isHelperName = part == GlibcPart.UNWINDER && !name.startsWith("_Unwind_");
            if (isHelperName && weak) {
                continue;
            } else if (isHelperName && !name.equals(C_PERSONALITY) && session.offers(archives(), name)) {
                return new Supply(0, archives());
            }
            long address =
                    (use == RuntimeUse.FULL || part.option.isEmpty()) && part.mayHave(name) ? addressIn(part, name) : 0;
            if (address != 0) {
                Supply supply = new Supply(address, null);
                found.put(name, new Found(part, supply));
                return supply;
            }
        }
        return !weak && session.offers(nonshared.library(), name) ? new Supply(0, nonshared.library()) : null;
    }

    private Library archives() {
        archives = archives == null ? runtime.newLibrary() : archives;
        // After a failure, such as a lack of descriptors, this goes on where it was.
        for (; archivesAdded < STATIC_ARCHIVES.size(); archivesAdded++) {
            for (Path folder : host.libraryFolders()) {
                Path file = folder.resolve(STATIC_ARCHIVES.get(archivesAdded));
                if (Files.isRegularFile(file)) {
                    archives.add(file);
                    break;
                }
            }
        }
        return archives;
    }

    public @Nullable String optionSupplying(String name) {
        for (GlibcPart part : GlibcPart.values()) {
            if (!part.option.isEmpty() && part.mayHave(name) && addressIn(part, name) != 0) {
                return part.option;
            }
        }
        if (name.startsWith("__ubsan_")) {
            return "-lubsan, the runtime of UndefinedBehaviorSanitizer";
        }
        return name.startsWith("GOMP_") || name.startsWith("omp_") ? "-fopenmp" : null;
    }
}
