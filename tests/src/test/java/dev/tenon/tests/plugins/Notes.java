package dev.tenon.tests.plugins;

import static java.lang.foreign.ValueLayout.ADDRESS;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One list of what plugins have done, whatever loaded them. A plugin in C gets {@link #address} as its argument. */
public final class Notes {
    private static final List<String> NOTES = new ArrayList<>();

    /** Called after each note, on the thread that made it. */
    static volatile Consumer<String> observer = _ -> {};

    private Notes() {}

    public static void add(String note) {
        synchronized (NOTES) {
            NOTES.add(note);
        }
        observer.accept(note);
    }

    /** Returns the notes that were made since the last call. */
    static List<String> take() {
        synchronized (NOTES) {
            List<String> taken = List.copyOf(NOTES);
            NOTES.clear();
            return taken;
        }
    }

    /** Of a {@code void (const char *)}, in decimal. */
    static String address() {
        return Long.toString(Stub.STUB.address());
    }

    private static final class Stub {
        static final MemorySegment STUB = create();

        private static MemorySegment create() {
            try {
                MethodType type = MethodType.methodType(void.class, MemorySegment.class);
                return Linker.nativeLinker()
                        .upcallStub(
                                MethodHandles.lookup().findStatic(Stub.class, "add", type),
                                FunctionDescriptor.ofVoid(ADDRESS),
                                Arena.global());
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("add", e);
            }
        }

        @SuppressWarnings("unused")
        private static void add(MemorySegment text) {
            Notes.add(text.reinterpret(Long.MAX_VALUE).getString(0));
        }
    }
}
