package dev.tenon.jitlink.run;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.NativeMemory;
import dev.tenon.jitlink.link.LinkContext;
import dev.tenon.jitlink.link.ObjectImage;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Answers {@code dlsym} and {@code dladdr} for linked code, through the hook in lookup.c. */
public final class EmbeddedLookups {
    private static final String HOOK = "__tenon_lookup_hook";
    private static final long NEXT_NAME = 1;
    private static final long ADDRESS = 2;

    private final LinkContext context;
    /** The names that {@code dladdr} has handed out, which the caller may keep. */
    private final Map<String, Long> strings = new HashMap<>();

    private final Arena stringArena = Arena.ofAuto();

    public EmbeddedLookups(LinkContext context) {
        this.context = context;
    }

    /** Sets the hook, if it is in one of these units of Tenon's helpers. */
    public void install(List<? extends PlatformUnit> units) {
        for (PlatformUnit helper : units) {
            BatchUnit unit = (BatchUnit) helper;
            for (int entry = 0; entry < unit.entries(); entry++) {
                if (unit.wins(entry) && unit.nameOf(entry).equals(HOOK) && unit.image() instanceof ObjectImage image) {
                    NativeMemory.putLong(image.addressOf(entry), hook());
                }
            }
        }
    }

    private long hook() {
        FunctionDescriptor descriptor = FunctionDescriptor.of(
                ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG);
        try {
            MethodHandle answer = MethodHandles.lookup().bind(this, "answer", descriptor.toMethodType());
            return context.host().upcall(answer, descriptor).address();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("answer", e);
        }
    }

    @SuppressWarnings("unused")
    private long answer(long question, long subject, long detail) {
        try {
            return question == ADDRESS
                    ? describe(subject, detail)
                    : find(NativeMemory.getString(subject), detail, question == NEXT_NAME);
        } catch (RuntimeException | Error _) {
            return 0; // The caller is C, and takes this for a name that is not there.
        }
    }

    private long find(String name, long caller, boolean skipOwn) {
        Library library = context.libraryByRecord().get(caller);
        return library == null ? 0 : find(library, name, skipOwn);
    }

    private long find(Library library, String name, boolean skipOwn) {
        try {
            return context.session().resolve(library, name, skipOwn);
        } catch (LinkException noSingleAddress) {
            return threadLocal(library, name);
        }
    }

    /** The system's loader knows this thread's copy. */
    private long threadLocal(Library library, String name) {
        for (BatchUnit unit : context.session().linkedUnits()) {
            String path =
                    unit.image() instanceof ObjectImage image ? image.part().threadLocalsPath() : null;
            if (path != null && ((PlatformUnit) unit).library().equals(library)) {
                try (SharedLibrary block = context.host().loader().openIfLoaded(path)) {
                    long address = block == null ? 0 : block.find(name);
                    if (address != 0) {
                        return address;
                    }
                }
            }
        }
        return 0;
    }

    /** Fills in a {@code Dl_info}: the file's name, its base, the symbol's name and its address. */
    private long describe(long address, long info) {
        for (BatchUnit unit : context.session().linkedUnits()) {
            int entry = unit.entryAt(address);
            if (unit.image() instanceof ObjectImage image && (entry >= 0 || image.owns(address))) {
                NativeMemory.putLong(info, string(unit.origin().file()));
                NativeMemory.putLong(info + 16, entry < 0 ? 0 : string(unit.nameOf(entry)));
                NativeMemory.putLong(info + 24, entry < 0 ? 0 : image.addressOf(entry));
                return 1;
            }
        }
        return 0;
    }

    private synchronized long string(String text) {
        return strings.computeIfAbsent(text, _ -> stringArena.allocateFrom(text).address());
    }
}
