package dev.tenon.jitlink.exec;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.jitlink.layout.ObjectImage;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;

/** Answers {@code dlsym} and {@code dladdr} for linked code, through the hook in lookup.c. */
final class EmbeddedLookups {
    private static final long NEXT_NAME = 1;
    private static final long ADDRESS = 2;

    private final Execution execution;
    /** The names that {@code dladdr} has handed out, which the caller may keep for as long as their unit is there. */
    private final Map<Image, Map<String, MemorySegment>> strings = new WeakHashMap<>();

    private long hook;

    EmbeddedLookups(Execution execution) {
        this.execution = execution;
    }

    /** The function that lookup.c is to call. */
    synchronized long hook() {
        if (hook != 0) {
            return hook;
        }
        FunctionDescriptor descriptor = FunctionDescriptor.of(
                ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG);
        try {
            MethodHandle answer = MethodHandles.lookup().bind(this, "answer", descriptor.toMethodType());
            hook = execution.executor().upcall(answer, descriptor).address();
            return hook;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("answer", e);
        }
    }

    @SuppressWarnings("unused")
    private long answer(long question, long subject, long detail) {
        try {
            return question == ADDRESS
                    ? describe(subject, detail)
                    : find(execution.executor().getString(subject), detail, question == NEXT_NAME);
        } catch (RuntimeException | Error _) {
            return 0; // The caller is C, and takes this for a name that is not there.
        }
    }

    private long find(String name, long caller, boolean skipOwn) {
        Library library = execution.linking().libraryByRecord().get(caller);
        return library == null ? 0 : find(library, name, skipOwn);
    }

    private long find(Library library, String name, boolean skipOwn) {
        try {
            return execution.session().resolve(library, name, skipOwn);
        } catch (LinkException noSingleAddress) {
            return threadLocal(library, name);
        }
    }

    /** The system's loader knows this thread's copy. */
    private long threadLocal(Library library, String name) {
        for (BatchUnit unit : execution.session().linkedUnits()) {
            String path =
                    unit.image() instanceof ObjectImage image ? image.part().threadLocalsPath() : null;
            if (path != null && ((PlatformUnit) unit).library().equals(library)) {
                try (SharedLibrary block = execution.executor().loader().openIfLoaded(path)) {
                    long address = block == null ? 0 : block.find(name);
                    if (address != 0) {
                        return address;
                    }
                }
            }
        }
        return 0;
    }

    /** Fills in a {@code Dl_info}: the file's name, the symbol's name and its address. It has the base already. */
    private long describe(long address, long info) {
        for (BatchUnit unit : execution.session().linkedUnits()) {
            Image image = unit.image();
            if (!(image instanceof ObjectImage || image instanceof StubDefinitions.Slots)) {
                continue;
            }
            int entry = unit.entryAt(address);
            if (entry >= 0 || (image instanceof ObjectImage object ? object.owns(address) : image.contains(address))) {
                execution.executor().putLong(info, string(image, unit.origin().file()));
                execution.executor().putLong(info + 16, entry < 0 ? 0 : string(image, unit.nameOf(entry)));
                execution.executor().putLong(info + 24, entry < 0 ? 0 : image.addressOf(entry));
                return 1;
            }
        }
        return 0;
    }

    private synchronized long string(Image owner, String text) {
        return strings.computeIfAbsent(owner, _ -> new HashMap<>())
                .computeIfAbsent(text, _ -> execution.executor().autoArena().allocateFrom(text))
                .address();
    }
}
