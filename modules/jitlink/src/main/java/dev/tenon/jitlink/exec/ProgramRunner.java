package dev.tenon.jitlink.exec;

import dev.tenon.core.Library;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.ProgramStart;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.ObjectImage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Runs a library as the process's program, whose names program_lookup.c shows to it. */
public final class ProgramRunner {
    /** An alias finds a {@code main} that is hidden or wrapped, and makes one that is missing an error of the link. */
    private static final String MAIN = "entry point";

    private final Execution execution;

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

    /** Constructors and {@code main} share one thread, which ends with the process unless the link fails. */
    public void run(Library library, Entry entry) {
        library.alias(MAIN, entry.name(), 0);
        execution.session().compileAhead(library); // The compiler need not idle for as long as the program runs.
        MainThread thread = new MainThread(library, entry, execution.runtime().programStart());
        thread.start();
        throw thread.failure.join();
    }

    private static final class MainThread extends Thread {
        final CompletableFuture<RuntimeException> failure = new CompletableFuture<>();
        private final Library library;
        private final Entry entry;
        private final ProgramStart start;

        MainThread(Library library, Entry entry, ProgramStart start) {
            super(null, null, "tenon-program", start.threadStackSize(entry.stackSize()));
            this.library = library;
            this.entry = entry;
            this.start = start;
        }

        @Override
        public void run() {
            try {
                start.prepare(entry.stackSize());
                library.initialize();
                start.runMain(entry.callable(library.findOrThrow(MAIN).address()));
            } catch (RuntimeException e) {
                start.abandon();
                failure.complete(e);
            } catch (Error e) {
                start.abandon();
                failure.completeExceptionally(e);
            }
        }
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
