package dev.tenon.platform.macho;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Callee;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.Origin;
import dev.tenon.jitlink.LinkingPlatform;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.link.Linkage;
import dev.tenon.platform.macho.link.LinkerDefinedNames;
import dev.tenon.platform.macho.link.LocalTypes;
import dev.tenon.platform.macho.read.CNames;
import dev.tenon.platform.macho.read.IrDefinitions;
import dev.tenon.platform.macho.read.MachO;
import dev.tenon.platform.macho.read.MachOObject;
import dev.tenon.platform.macho.runtime.ArmCalls;
import dev.tenon.platform.macho.runtime.DarwinLinkage;
import dev.tenon.platform.macho.runtime.DarwinRuntime;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One session's Mach-O platform, which follows ld64.lld and dyld. */
public final class MachOPlatform extends LinkingPlatform {
    private final LocalTypes localTypes = new LocalTypes();
    private @Nullable DarwinRuntime runtime;

    /** For the service loader. */
    public MachOPlatform() {}

    @Override
    public String format() {
        return MachO.FORMAT;
    }

    @Override
    protected Map<String, String> perUnitNames() {
        Map<String, String> names = runtime().perUnitNames();
        for (String name : LinkerDefinedNames.ALL) {
            names.put(name, "");
        }
        return Map.copyOf(names);
    }

    @Override
    protected Linkage begin(Batch.Part part, LibraryState library, boolean trial) {
        return new DarwinLinkage(execution(), part, library, trial, localTypes);
    }

    @Override
    public Definitions adapt(Definitions read, Origin origin, LibrarySettings settings) {
        Definitions adapted = read;
        if (read instanceof MachOObject object) {
            execution().machine().checkCanRun(object.machine(), origin);
            adapted = object.forLink(settings.gcRoots() != null);
        } else if (read instanceof Intermediate module) {
            adapted = new IrDefinitions(module, execution().machine(), origin);
        }
        if (!adapted.linkerOptions().isEmpty()) {
            String option = adapted.linkerOptions().getFirst();
            throw origin.error(
                    Problem.Kind.UNSUPPORTED,
                    "has the linker option '" + option + "', where only -l and -framework are allowed");
        }
        return adapted;
    }

    @Override
    public CRuntime runtimeOf(Library library) {
        return runtime();
    }

    private synchronized DarwinRuntime runtime() {
        runtime = runtime == null ? new DarwinRuntime(execution()) : runtime;
        return runtime;
    }

    @Override
    public @Nullable ArmCalls convention() {
        return runtime().armCalls();
    }

    @Override
    public MethodHandle guard(
            Library library, MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        ArmCalls convention = convention();
        if (convention != null) {
            convention.check(descriptor, options);
        }
        return super.guard(library, function, descriptor, options);
    }

    @Override
    public Callee callee(long function, FunctionDescriptor descriptor, Arena scope) {
        ArmCalls convention = convention();
        if (convention != null) {
            convention.check(descriptor);
        }
        return super.callee(function, descriptor, scope);
    }

    @Override
    public List<Path> systemFolders() {
        return List.of();
    }

    /** A dynamic library is found last, and only to be refused. */
    @Override
    public List<String> libraryFileNames(String name, boolean staticOnly) {
        return staticOnly ? List.of("lib" + name + ".a") : List.of("lib" + name + ".a", "lib" + name + ".dylib");
    }

    @Override
    public boolean namesRuntime(String name) {
        return DarwinRuntime.isPartOfIt(name);
    }

    @Override
    public boolean toleratesMissingDependents() {
        return true;
    }

    /** A library needs no {@code main}, and a program is told when it is run. */
    @Override
    public boolean mayStayUndefined(String required) {
        return required.equals("main");
    }

    @Override
    public Repeats repeats() {
        return Repeats.COUNT_FOR_OBJECTS;
    }

    @Override
    public MemberOrder memberOrder() {
        return MemberOrder.DEPTH_FIRST;
    }

    @Override
    public boolean weakBeatsCommon() {
        return true;
    }

    @Override
    public Archive.Index declaredIndex(Archive.Index index) {
        return new Archive.Index(CNames.of(index.names()), index.members());
    }
}
