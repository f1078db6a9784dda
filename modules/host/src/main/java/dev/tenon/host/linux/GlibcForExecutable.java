package dev.tenon.host.linux;

import dev.tenon.core.Library;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.ExecutableRuntime;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeHost;
import dev.tenon.host.RuntimeArchive;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** glibc as an executable links against it. */
final class GlibcForExecutable extends GlibcSearch implements ExecutableRuntime {
    /** What a native link takes from the start files, and from libc_nonshared.a, which may not be installed. */
    private static final Set<String> OF_START =
            Set.of(START, "_start", "__dso_handle", "atexit", "at_quick_exit", "pthread_atfork", "__pthread_atfork");

    /** Every object with thread-locals names this helper, which an executable's never need. */
    private static final String TLS_HELPER = "__tenon_tls_offset";

    private final SessionContext session;
    private final HostRuntime runtime;
    private final RuntimeFiles files;
    private final RuntimeArchive start;

    GlibcForExecutable(SessionContext session, HostRuntime runtime, NativeHost host, RuntimeFiles files) {
        super(session, runtime, host);
        this.session = session;
        this.runtime = runtime;
        this.files = files;
        start = new RuntimeArchive(runtime, "<tenon's start>", "start");
    }

    @Override
    long addressIn(GlibcPart part, String name) {
        return files.find(part.soname, name);
    }

    @Override
    public @Nullable Supply find(String name, RuntimeUse use, boolean weak) {
        session.linkLock().lock();
        try {
            if (OF_START.contains(name)) {
                return start.find(name);
            }
            return name.equals(TLS_HELPER) ? new Supply(1, null) : search(name, use, weak);
        } finally {
            session.linkLock().unlock();
        }
    }

    @Override
    public boolean hasThreadLocal(String name) {
        Supply supply = find(name, RuntimeUse.FULL, true);
        return supply != null && files.isThreadLocal(supply.address());
    }

    @Override
    public boolean mayUse(String name) {
        return isReserved(name) || mayTake(name);
    }

    @Override
    public boolean mayTake(String name) {
        return name.startsWith("argp_") || addressIn(GlibcPart.C, name) != 0;
    }

    @Override
    public List<String> loaderFunctions() {
        return LOADER_FUNCTIONS;
    }

    @Override
    public @Nullable String whyMissing(String name) {
        return runtime.whyMissing(name);
    }

    @Override
    public boolean owns(Library library) {
        return runtime.owns(library);
    }

    @Override
    public boolean isStart(Library library) {
        return start.isIn(library);
    }

    @Override
    public String loader() {
        return CLibraryCheck.loader();
    }

    /** The C library comes last, so that the others can replace its functions. */
    @Override
    public List<String> librariesAmong(Set<String> sonames) {
        List<String> ordered = new ArrayList<>();
        for (GlibcPart part : GlibcPart.values()) {
            if (part != GlibcPart.C && part != GlibcPart.DYNAMIC_LINKER && sonames.contains(part.soname)) {
                ordered.add(part.soname);
            }
        }
        ordered.add(GlibcPart.C.soname);
        return ordered;
    }
}
