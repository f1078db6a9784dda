package dev.tenon.jitlink.exec;

import dev.tenon.core.Library;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SessionContext.Program;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.ObjectImage;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Runs a library as the process's program, with program.c and program_lookup.c. */
public final class ProgramRunner {
    /** An alias finds a {@code main} that is hidden or wrapped, and makes one that is missing an error of the link. */
    private static final String MAIN = "entry point";

    private static final long MAX_STACK = 1L << 30;
    /** What the JVM's guard pages and the Java frames below {@code main} take of a thread's stack. */
    private static final long JVM_STACK_SHARE = 256L << 10;

    private final Execution execution;
    private volatile boolean prepared;

    /** How a program is entered. The defaults are those of a {@code main} in the host's own convention. */
    public interface Entry {
        Entry MAIN = new Entry() {};

        default String name() {
            return "main";
        }

        /** The least stack that the program asks for. */
        default long stackSize() {
            return 0;
        }

        /** A {@code main} that the host can call, for the function of that name. */
        default long callable(long function) {
            return function;
        }
    }

    ProgramRunner(Execution execution) {
        this.execution = execution;
    }

    /** Constructors and {@code main} share one thread, with a stack of the size that the process's first would have. */
    public void run(Library library, Entry entry) {
        library.alias(MAIN, entry.name(), 0);
        execution.session().compileAhead(library); // The program must find no children, nor threads that wait for them.
        var _ = execution.runtime().helpers(); // Reading them makes no downcall, and the first may not be ready yet.
        long stack = Math.min(Math.max(execution.runtime().mainStackSize(), entry.stackSize()), MAX_STACK);
        CrashReport crash = new CrashReport(execution);
        MainThread thread = new MainThread(library, entry, crash, stack + JVM_STACK_SHARE);
        thread.start();
        // The thread ends with the process, unless the link fails or main calls pthread_exit.
        crash.await();
        throw thread.failure();
    }

    /** Lets the JVM see its own faults again, whatever the program has done about them since it started. */
    public synchronized void shareFaults() {
        if (prepared) {
            execution.runtime().shareFaults();
        }
    }

    private final class MainThread extends Thread {
        private final Library library;
        private final Entry entry;
        private final CrashReport crash;
        private final CompletableFuture<RuntimeException> failure = new CompletableFuture<>();

        MainThread(Library library, Entry entry, CrashReport crash, long stackSize) {
            super(null, null, shortName(), stackSize);
            this.library = library;
            this.entry = entry;
            this.crash = crash;
        }

        RuntimeException failure() {
            return failure.join();
        }

        @Override
        public void run() {
            try {
                long run = helper("__tenon_program_run");
                execution.runtime().prepareProgram(crash.jvmFaultHandler);
                prepared = true;
                if (execution.session().linksWhileRunning()) {
                    shareFaults();
                }
                library.initialize();
                long main = entry.callable(library.findOrThrow(MAIN).address());
                execution
                        .executor()
                        .call(
                                run,
                                main,
                                execution.runtime().argumentCount(),
                                execution.runtime().argumentVector(),
                                0);
            } catch (RuntimeException e) {
                abandon();
                failure.complete(e);
            } catch (Error e) {
                abandon();
                failure.completeExceptionally(e);
            }
        }

        private void abandon() {
            synchronized (ProgramRunner.this) {
                prepared = false;
            }
            crash.cancel();
        }
    }

    /** The system names a thread after its program. */
    private String shortName() {
        String name = new String(program().arguments().getFirst(), StandardCharsets.UTF_8);
        return name.substring(name.lastIndexOf('/') + 1);
    }

    private Program program() {
        return Objects.requireNonNull(execution.session().program());
    }

    private long helper(String name) {
        return execution.runtime().helper(name);
    }

    /**
     * If the program uses the dynamic loader, shows the loader its names, as if it had been linked with {@code
     * -rdynamic}.
     */
    public void exportNames(List<? extends PlatformUnit> units, List<String> sharedLibraries, List<Path> runPath) {
        if (!execution.runtime().programUsesLoader() && !librariesUseLoader(units)) {
            return;
        }
        List<Export> exports = new ArrayList<>();
        Set<String> threadLocals = new LinkedHashSet<>();
        for (PlatformUnit linked : units) {
            String block = ((BatchUnit) linked).image() instanceof ObjectImage image
                    ? image.part().threadLocalsPath()
                    : null;
            if (block != null) {
                threadLocals.add(block);
            }
            addExports((BatchUnit) linked, exports);
        }
        execution.runtime().exportProgram(exports, sharedLibraries, List.copyOf(threadLocals), runPath);
    }

    private boolean librariesUseLoader(List<? extends PlatformUnit> units) {
        for (PlatformUnit linked : units) {
            BatchUnit unit = (BatchUnit) linked;
            for (int entry = 0; unit.image() instanceof LibraryImage && entry < unit.entries(); entry++) {
                if (!SymbolList.isDefinition(unit.flagsOf(entry))
                        && execution.runtime().loaderFunctions().contains(unit.nameOf(entry))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static void addExports(BatchUnit unit, List<Export> exports) {
        for (int entry = 0; unit.image() instanceof ObjectImage image && entry < unit.entries(); entry++) {
            int flags = unit.flagsOf(entry);
            long address = unit.hasStub(entry) ? unit.addressOf(entry) : image.addressOf(entry);
            boolean visible = (flags & SymbolList.HIDDEN) == 0 && (flags & SymbolList.BINDING) > SymbolList.START_STOP;
            if (visible && BatchUnit.isAddress(address) && unit.wins(entry)) {
                exports.add(new Export(
                        unit.nameOf(entry), address, unit.sizeOf(entry), (flags & SymbolList.FUNCTION) != 0));
            }
        }
    }
}
