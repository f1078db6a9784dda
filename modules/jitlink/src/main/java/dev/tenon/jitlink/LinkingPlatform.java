package dev.tenon.jitlink;

import dev.tenon.core.Library;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Callee;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.SessionContext;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.exec.ProgramRunner;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.link.Linkage;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One session's platform for a format: what all have in common is here, and the rest is the format's. */
public abstract class LinkingPlatform implements ObjectPlatform {
    private final Map<Library, LibraryState> libraries = new ConcurrentHashMap<>();
    private @Nullable Execution execution;
    private @Nullable Map<String, String> perUnitNames;

    /** For a format's module. */
    protected LinkingPlatform() {}

    protected abstract Linkage begin(Batch.Part part, LibraryState library, boolean trial);

    /** See {@link PerUnitNames#definePerUnit}. Asked once. */
    protected abstract Map<String, String> perUnitNames();

    /** Links a batch whose first part is this platform's. */
    protected void link(Batch batch) {
        BatchLinker.linkIntoProcess(batch);
    }

    final Linkage begin(Batch.Part part, Batch batch) {
        return begin(part, stateOf(part.library()), batch.isTrial());
    }

    @Override
    public void open(SessionContext session) {
        execution = ((BatchLinker) session.linker()).execution(session);
    }

    protected final Execution execution() {
        return Objects.requireNonNull(execution);
    }

    private LibraryState stateOf(Library library) {
        return Objects.requireNonNull(libraries.get(library));
    }

    @Override
    public void setUp(Library library, StandardNames names) {

        perUnitNames = perUnitNames == null ? perUnitNames() : perUnitNames;
        ((PerUnitNames) names).definePerUnit(perUnitNames);
        libraries.put(library, new LibraryState(library)); // Last, so that a failure leaves nothing to tear down.
    }

    @Override
    public void tearDown(Library library) {
        libraries.remove(library);
    }

    @Override
    public void initialize(List<? extends PlatformUnit> units) {
        Library library = units.getFirst().library();
        if (execution().runtime().isHelpers(library)) {
            execution().helpers().install(units);
        } else if (execution().policy().actsAsExecutable()
                && !execution().runtime().owns(library)) {
            List<Path> runPath = execution().session().settingsOf(library).runPath();
            execution().program().exportNames(units, stateOf(library).loadedPaths(), runPath);
        }
        execution().lifecycle().start(units);
    }

    @Override
    public void deinitialize(List<? extends PlatformUnit> units) {
        execution().lifecycle().stop(units);
    }

    @Override
    public void finish(List<? extends BatchUnit> units) {
        execution().lifecycle().finish(units);
    }

    @Override
    public void exit(List<? extends BatchUnit> units) {
        execution().lifecycle().exit(units);
    }

    @Override
    public MethodHandle guard(
            Library library, MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return execution().guards().guard(function, descriptor, options);
    }

    @Override
    public Callee callee(long function, FunctionDescriptor descriptor, Arena scope) {
        return execution().guards().callee(function, descriptor, scope);
    }

    @Override
    public void runMain(Library library) {
        execution().program().run(library, ProgramRunner.Entry.MAIN);
    }
}
