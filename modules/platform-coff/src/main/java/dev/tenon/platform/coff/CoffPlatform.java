package dev.tenon.platform.coff;

import dev.tenon.core.Library;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Callee;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.Origin;
import dev.tenon.jitlink.LinkingPlatform;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.link.Linkage;
import dev.tenon.jitlink.x86_64.X86;
import dev.tenon.platform.coff.link.CoffLibrary;
import dev.tenon.platform.coff.link.LinkerDefinedNames;
import dev.tenon.platform.coff.read.Coff;
import dev.tenon.platform.coff.read.IrDefinitions;
import dev.tenon.platform.coff.read.LinkerOptions;
import dev.tenon.platform.coff.read.PrivateNames;
import dev.tenon.platform.coff.runtime.CoffSystem;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One session's COFF platform, which follows lld-link and the C runtimes of Microsoft and MinGW. */
public final class CoffPlatform extends LinkingPlatform {
    private final Map<Library, CoffLibrary> libraries = new ConcurrentHashMap<>();
    private @Nullable CoffSystem system;

    /** For the service loader. */
    public CoffPlatform() {}

    private synchronized CoffSystem system() {
        system = system == null ? CoffSystem.of(execution(), libraries.keySet()) : system;
        return system;
    }

    private CoffLibrary imageOf(Library library) {
        return Objects.requireNonNull(libraries.get(library));
    }

    @Override
    public String format() {
        return Coff.FORMAT;
    }

    @Override
    public void setUp(Library library, StandardNames names) {
        libraries.put(library, new CoffLibrary());
        try {
            super.setUp(library, names);
        } catch (RuntimeException | Error e) {
            libraries.remove(library);
            throw e;
        }
    }

    @Override
    public void tearDown(Library library) {
        super.tearDown(library);
        libraries.remove(library);
        system().tearDown(library);
    }

    @Override
    public void unitAdded(PlatformUnit unit) {
        // What was added before the library had a format may be linked already, and has no directives.
        if (((BatchUnit) unit).image() == null) {
            imageOf(unit.library()).add((BatchUnit) unit);
            system().unitAdded(unit.library(), (BatchUnit) unit);
        }
    }

    @Override
    public void unitRemoved(PlatformUnit unit) {
        imageOf(unit.library()).remove((BatchUnit) unit);
    }

    @Override
    protected Map<String, String> perUnitNames() {
        Map<String, String> names = system().perUnitNames();
        for (String name : LinkerDefinedNames.IMAGE_BASE) {
            names.put(name, "");
        }
        return Map.copyOf(names);
    }

    @Override
    public Definitions adapt(Definitions read, Origin origin, LibrarySettings settings) {
        execution().machine().checkCanRun(X86.MACHINE, origin);
        system().prepare(read, origin);
        return read instanceof Intermediate module ? new IrDefinitions(module, origin) : read;
    }

    /** The options were checked when their input was read or adapted. */
    @Override
    public Directives directivesOf(List<String> linkerOptions) {
        return LinkerOptions.parse(linkerOptions, Origin.NONE).forKernel();
    }

    @Override
    protected Linkage begin(Batch.Part part, LibraryState library, boolean trial) {
        return system().begin(part, library, imageOf(part.library()), trial);
    }

    @Override
    public void initialize(List<? extends PlatformUnit> units) {
        system().beforeStart(units.getFirst().library());
        super.initialize(units);
    }

    @Override
    public void finish(List<? extends BatchUnit> units) {
        super.finish(units);
        system().finish(units);
    }

    @Override
    public CRuntime runtimeOf(Library library) {
        return system().runtimeOf(library);
    }

    @Override
    public @Nullable CallingConvention convention() {
        return system().convention();
    }

    @Override
    public MethodHandle guard(
            Library library, MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        MethodHandle adapted = system().guard(function, descriptor, options);
        return adapted == null ? super.guard(library, function, descriptor, options) : adapted;
    }

    @Override
    public Callee callee(long function, FunctionDescriptor descriptor, Arena scope) {
        Callee adapted = system().callee(function, descriptor, scope);
        return adapted == null ? super.callee(function, descriptor, scope) : adapted;
    }

    @Override
    public void runMain(Library library) {
        CoffMain.run(library, imageOf(library), execution(), system());
    }

    @Override
    public List<Path> systemFolders() {
        return system().systemFolders();
    }

    @Override
    public boolean isAlwaysRuntime(String name) {
        return system().isAlwaysRuntime(name);
    }

    /** Microsoft's spelling, then MinGW's. */
    @Override
    public List<String> libraryFileNames(String request, boolean staticOnly) {
        String name = request.replace('\\', '/');
        String lower = name.toLowerCase(Locale.ROOT);
        if (lower.endsWith(".a") || lower.endsWith(".obj") || lower.endsWith(".o")) {
            return List.of(name);
        }
        String stem = lower.endsWith(".lib") ? name.substring(0, name.length() - ".lib".length()) : name;
        String own = lower.endsWith(".lib") ? name : name + ".lib";
        if (name.indexOf('/') >= 0) {
            return List.of(own);
        }
        List<String> imports = staticOnly ? List.of() : List.of("lib" + stem + ".dll.a", stem + ".dll.a");
        return system().libraryFileNames(stem, List.of(own, "lib" + stem + ".a", "lib" + stem + ".lib"), imports);
    }

    @Override
    public boolean ignoresLetterCase() {
        return true;
    }

    @Override
    public boolean namesRuntime(String name) {
        return system().namesRuntime(name);
    }

    @Override
    public boolean findsDependentsOnLine() {
        return true;
    }

    @Override
    public Archive.Index declaredIndex(Archive.Index index) {
        return PrivateNames.removeFrom(index, system().namesKeptFromArchives());
    }

    @Override
    public Repeats repeats() {
        return Repeats.IGNORED;
    }

    @Override
    public MemberOrder memberOrder() {
        return MemberOrder.BREADTH_FIRST;
    }
}
