package dev.tenon.platform.elf;

import dev.tenon.core.Library;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.NativeHost;
import dev.tenon.jitlink.Linkage;
import dev.tenon.jitlink.LinkingPlatform;
import dev.tenon.platform.elf.link.ElfLinkage;
import dev.tenon.platform.elf.link.LibraryState;
import dev.tenon.platform.elf.link.LinkContext;
import dev.tenon.platform.elf.link.SharedImage;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.IrDefinitions;
import dev.tenon.platform.elf.read.LinkerOptions;
import dev.tenon.platform.elf.read.SharedObject;
import dev.tenon.platform.elf.run.EmbeddedLookups;
import dev.tenon.platform.elf.run.GuardedCalls;
import dev.tenon.platform.elf.run.Lifecycle;
import dev.tenon.platform.elf.run.ProgramRunner;
import dev.tenon.platform.elf.runtime.GlibcRuntime;
import dev.tenon.platform.elf.runtime.MainArguments;
import dev.tenon.platform.elf.runtime.UnitNames;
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

/** One session's ELF platform, which follows GNU ld and glibc. */
public final class ElfPlatform implements LinkingPlatform {
    private final Map<Library, LibraryState> libraries = new ConcurrentHashMap<>();
    private @Nullable Parts parts;

    private record Parts(
            LinkContext context,
            Lifecycle lifecycle,
            GuardedCalls guards,
            EmbeddedLookups lookups,
            ProgramRunner program) {}

    /** For the service loader. */
    public ElfPlatform() {}

    @Override
    public void open(SessionContext session) {
        NativeHost host = (NativeHost) session.host();
        GlibcRuntime runtime = new GlibcRuntime(session, host);
        LinkContext context = new LinkContext(
                session, host, runtime, new MainArguments(session.program(), runtime), new ConcurrentHashMap<>());
        GuardedCalls guards = new GuardedCalls(context);
        parts = new Parts(
                context,
                new Lifecycle(context, guards),
                guards,
                new EmbeddedLookups(context),
                new ProgramRunner(context));
    }

    private Parts parts() {
        return Objects.requireNonNull(parts);
    }

    private LinkContext context() {
        return parts().context();
    }

    private LibraryState stateOf(Library library) {
        return Objects.requireNonNull(libraries.get(library));
    }

    @Override
    public String format() {
        return Elf.FORMAT;
    }

    @Override
    public void setUp(Library library, StandardNames names) {
        libraries.put(library, new LibraryState(library));
        ((PerUnitNames) names).definePerUnit(context().ownsProcess() ? UnitNames.PROGRAM : UnitNames.EMBEDDED);
    }

    @Override
    public void tearDown(Library library) {
        libraries.remove(library);
    }

    @Override
    public void initialize(List<? extends PlatformUnit> units) {
        Library library = units.getFirst().library();
        if (runtime().isHelpers(library)) {
            parts().lookups().install(units);
        } else if (context().ownsProcess() && !runtime().owns(library)) {
            List<Path> runPath = context().session().settingsOf(library).runPath();
            parts().program().exportNames(units, stateOf(library).loadedPaths(), runPath);
        }
        parts().lifecycle().start(units);
    }

    @Override
    public void deinitialize(List<? extends PlatformUnit> units) {
        parts().lifecycle().stop(units);
    }

    @Override
    public void finish(List<? extends BatchUnit> units) {
        parts().lifecycle().finish(units);
    }

    @Override
    public void exit(List<? extends BatchUnit> units) {
        parts().lifecycle().exit(units);
    }

    @Override
    public Linkage begin(Batch.Part part, Batch batch) {
        return new ElfLinkage(context(), part, stateOf(part.library()), batch.isTrial());
    }

    @Override
    public Directives directivesOf(List<String> linkerOptions) {
        return LinkerOptions.parse(linkerOptions);
    }

    @Override
    public Definitions adapt(Definitions read, Origin origin, LibrarySettings settings) {
        if (read instanceof IrDefinitions module) {
            module.checkCanRunHere(origin);
        }
        return read instanceof SharedObject library ? adapt(library, settings) : read;
    }

    private SharedObject adapt(SharedObject library, LibrarySettings settings) {
        Path file = library.input().path();
        boolean ownCxxLibrary = context().ownsProcess() && GlibcRuntime.isCxxLibrary(library.soname());
        if (GlibcRuntime.isSystemLibrary(library.soname()) && !ownCxxLibrary) {
            return library.with(SharedObject.Binding.SYSTEM);
        }
        try (SharedLibrary loaded =
                file == null ? null : context().host().loader().openIfLoaded(SharedImage.pathOf(file))) {
            return loaded == null
                    ? IndirectLibraries.addTo(library, context().host(), settings.runPath())
                    : library.with(SharedObject.Binding.LOADED);
        }
    }

    @Override
    public GlibcRuntime runtime() {
        return context().runtime();
    }

    @Override
    public List<Path> systemFolders() {
        return context().host().libraryFolders();
    }

    @Override
    public List<String> libraryFileNames(String name, boolean staticOnly) {
        return staticOnly ? List.of("lib" + name + ".a") : List.of("lib" + name + ".so", "lib" + name + ".a");
    }

    @Override
    public char versionMark() {
        return '@';
    }

    @Override
    public List<String> spellingsOf(String definedName) {
        return Elf.spellingsOf(definedName);
    }

    @Override
    public MethodHandle guard(
            Library library, MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return parts().guards().guard(library, function, descriptor, options);
    }

    @Override
    public void runMain(Library library) {
        parts().program().run(library);
    }
}
