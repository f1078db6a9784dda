package dev.tenon.host.linux;

import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.LoadedGroup;
import dev.tenon.host.DynamicLoader.Request;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsQuery;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Shared libraries that are loaded as the dependencies of one synthetic DSO. The synthetic DSO stands where the
 * executable does in a native program: its exports come first in the libraries' scope.
 */
final class LibraryGroup implements LoadedGroup {
    /** The process has one heap, whoever supplies it. */
    private static final List<String> ALLOCATOR = List.of(
            "malloc", "free", "calloc", "realloc", "aligned_alloc", "memalign", "posix_memalign", "malloc_usable_size");

    private static final String[] PRELOADED =
            System.getenv().getOrDefault("LD_PRELOAD", "").replace(' ', ':').split(":", -1);

    private static final @Nullable DlHandle C_LIBRARY = DlHandle.tryOpen("libc.so.6", DlHandle.RTLD_NOLOAD);

    private final SyntheticDsoWriter writer = new SyntheticDsoWriter();
    private final int[][] answers;
    private final AnonymousFile file;
    private final @Nullable Consumer<LoadedGroup> beforeConstructors;
    private @Nullable SyntheticDso dso;
    private @Nullable Throwable callbackFailure;

    /** Loads the group. If {@code fix} is false, no thread-local is asked to have a fixed offset. */
    LibraryGroup(Request request, boolean fix) throws DlHandle.Refusal {
        beforeConstructors = request.beforeConstructors();
        answers = new int[request.threadLocals().size()][];
        describe(request, fix);
        int flags = request.global() ? DlHandle.RTLD_GLOBAL : DlHandle.RTLD_DEEPBIND;
        try (Arena arena = Arena.ofConfined()) {
            if (beforeConstructors != null) {
                writer.callFirst(callback(arena));
            }
            file = SyntheticDso.write(writer);
            try {
                dso = SyntheticDso.open(file, writer, flags);
            } catch (DlHandle.Refusal refusal) {
                file.close();
                throw refusal;
            }
        }
        if (callbackFailure != null) {
            // The libraries stay: their constructors have run, and their destructors might call what is not there.
            if (callbackFailure instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw callbackFailure instanceof Error error ? error : new LinkageError("onLoaded", callbackFailure);
        }
    }

    private void describe(Request request, boolean fix) {
        // The group's scope is searched before the process's, so what natively comes first must be put there too.
        for (String preloaded : request.global() ? new String[0] : PRELOADED) {
            if (!preloaded.isEmpty() && DlHandle.isLoaded(preloaded)) {
                writer.need(preloaded);
            }
        }
        for (String library : request.libraries()) {
            writer.need(library);
        }
        if (!request.runPath().isEmpty()) {
            StringJoiner folders = new StringJoiner(":");
            for (Path folder : request.runPath()) {
                folders.add(folder.toAbsolutePath().toString());
            }
            writer.runPath(folders.toString());
        }
        for (Export export : request.exports()) {
            writer.export(export);
        }
        for (int i = 0; !request.global() && i < ALLOCATOR.size(); i++) {
            long used = DlHandle.DEFAULT.find(ALLOCATOR.get(i));
            if (C_LIBRARY == null || used != C_LIBRARY.find(ALLOCATOR.get(i))) {
                writer.export(new Export(ALLOCATOR.get(i), used, 0, true));
            }
        }
        for (int i = 0; i < answers.length; i++) {
            TlsQuery query = request.threadLocals().get(i);
            int symbol = writer.importThreadLocal(query.name());
            answers[i] = new int[] {
                writer.ask(LinuxMachine.OWN.tlsModule, symbol),
                writer.ask(LinuxMachine.OWN.tlsOffset, symbol),
                fix && query.fixed() ? writer.ask(LinuxMachine.OWN.tlsFixedOffset, symbol) : 0
            };
        }
    }

    private long callback(Arena arena) {
        try {
            MethodHandle target = MethodHandles.lookup().bind(this, "onLoaded", MethodType.methodType(void.class));
            return Linker.nativeLinker()
                    .upcallStub(target, FunctionDescriptor.ofVoid(), arena)
                    .address();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("onLoaded", e);
        }
    }

    /** Called by the loader, from inside {@code dlopen}. */
    @SuppressWarnings("unused")
    private void onLoaded() {
        try {
            SyntheticDso early = SyntheticDso.open(Objects.requireNonNull(file), writer, DlHandle.RTLD_NOLOAD);
            dso = early;
            try {
                Objects.requireNonNull(beforeConstructors).accept(this);
            } finally {
                early.library().close();
            }
        } catch (Throwable e) {
            callbackFailure = e;
        }
    }

    private SyntheticDso dso() {
        return Objects.requireNonNull(dso);
    }

    @Override
    public long find(String name) {
        return dso().library().find(name);
    }

    @Override
    public long handle() {
        return dso().library().handle();
    }

    @Override
    public TlsAddress threadLocal(int query) {
        int[] at = answers[query];
        long fromThreadPointer = at[2] == 0 ? TlsAddress.NOT_FIXED : dso().answer(at[2]);
        return new TlsAddress(dso().answer(at[0]), dso().answer(at[1]), fromThreadPointer);
    }

    @Override
    public void close() {
        dso().close();
    }
}
