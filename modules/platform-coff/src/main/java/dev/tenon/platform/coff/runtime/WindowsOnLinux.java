package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Library;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.Linkage;
import dev.tenon.jitlink.link.LibraryState;
import dev.tenon.jitlink.link.LinkContext;
import dev.tenon.platform.coff.link.CoffLibrary;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.coff.read.Imports;
import java.util.List;
import java.util.Set;

/** All that one session's COFF code needs because its host is not Windows. */
public final class WindowsOnLinux {
    /** The adapter that takes the place of gs:0x58. */
    static final String THREAD_VECTOR = "__tenon_thread_vector";

    private final LinkContext context;
    private final WindowsRuntime runtime;
    private final ThreadStorage storage;
    private final Win64Calls calls;

    /** @param libraries the session's COFF libraries, at any time */
    public WindowsOnLinux(LinkContext context, Set<Library> libraries) {
        this.context = context;
        runtime = new WindowsRuntime(context);
        storage = new ThreadStorage(context.host(), runtime);
        calls = new Win64Calls(context, runtime, libraries);
    }

    public WindowsRuntime runtime() {
        return runtime;
    }

    public CallingConvention convention() {
        return calls;
    }

    /** Adds the references that an object needs here, or refuses it. */
    public void prepare(CoffObject object) {
        runtime.noteDlls(Imports.dllNamedBy(object));
        if (SegmentLoads.check(object.sections()) || object.usesThreadLocals()) {
            object.imply(THREAD_VECTOR);
        }
        for (int entry = 0, count = object.symbols().count(); entry < count; entry++) {
            if (!isReference(object, entry)) {
                continue;
            }
            if (mayBeOperator(object, entry)) {
                Operators.implySimpler(object, entry);
            } else if (object.nameStartsWith(entry, WindowsNames.STRUCTURED_HANDLER)) {
                object.imply(WindowsNames.STRUCTURED_HANDLER);
            }
        }
    }

    private static boolean isReference(CoffObject object, int entry) {
        return (object.symbols().flags(entry) & SymbolList.BINDING) == SymbolList.REFERENCE;
    }

    static boolean mayBeOperator(CoffObject object, int entry) {
        return isReference(object, entry)
                && (object.nameStartsWith(entry, "??")
                        || object.nameStartsWith(entry, "_Zn")
                        || object.nameStartsWith(entry, "_Zd"));
    }

    public Linkage begin(Batch.Part part, LibraryState state, CoffLibrary library, boolean trial) {
        return new AdaptedLinkage(context, part, state, library, trial, runtime, storage);
    }

    /** Code is about to run. */
    public void beforeStart() {
        storage.announce();
    }

    public void finish(List<? extends BatchUnit> units) {
        storage.finish(units);
    }

    public void tearDown(Library library) {
        calls.release(library, storage.awaited());
    }

    /** A {@code main} of the host's that calls this {@code main}, or {@code wmain}. */
    public long callableMain(long function, boolean wide) {
        return context.host().call(runtime.helper("win64_adapt_main"), function, wide ? 1 : 0, 0, 0);
    }
}
