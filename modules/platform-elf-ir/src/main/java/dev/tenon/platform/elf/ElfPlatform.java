package dev.tenon.platform.elf;

import dev.tenon.core.Library;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Executable;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.Origin;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.jitlink.LinkingPlatform;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.link.Linkage;
import dev.tenon.platform.elf.link.LinkerDefinedNames;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.ElfObject;
import dev.tenon.platform.elf.read.IrDefinitions;
import dev.tenon.platform.elf.read.LinkerOptions;
import dev.tenon.platform.elf.read.SharedObject;
import dev.tenon.platform.elf.runtime.DynamicLinkage;
import dev.tenon.platform.elf.runtime.IndirectLibraries;
import dev.tenon.platform.elf.runtime.SessionLibraries;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One session's ELF platform, which follows GNU ld and glibc. */
public class ElfPlatform extends LinkingPlatform {

    private final SessionLibraries sharedLibraries = new SessionLibraries();

    /** For the service loader. */
    public ElfPlatform() {}

    @Override
    public String format() {
        return Elf.FORMAT;
    }

    @Override
    protected Linkage begin(Batch.Part part, LibraryState library, boolean trial) {
        if (part.settings().lowAddresses()) {
            library.reach = Reach.LOW;
        }
        return new DynamicLinkage(execution(), part, library, sharedLibraries, trial);
    }

    @Override
    protected Map<String, String> perUnitNames() {
        Map<String, String> names = new HashMap<>(execution().runtime().perUnitNames());
        for (String name : LinkerDefinedNames.ALL) {
            names.put(name, "");
        }
        return names;
    }

    @Override
    public Directives directivesOf(List<String> linkerOptions) {
        return LinkerOptions.parse(linkerOptions);
    }

    @Override
    public Definitions adapt(Definitions read, Origin origin, LibrarySettings settings) {
        if (read instanceof IrDefinitions module) {
            module.checkCanRunOn(execution().machine(), origin);
        } else if (read instanceof ElfObject object) {
            execution().machine().checkCanRun(object.machine(), origin);
            admit(object);
        } else if (read instanceof SharedObject library) {
            execution().machine().checkCanRun(library.machine(), origin);
            return adapt(library, settings);
        }
        return read;
    }

    void admit(ElfObject object) {
        object.checkCanJoinProcess();
    }

    @Override
    public ObjectPlatform writing(Executable executable) {
        return new ExecutablePlatform(executable);
    }

    SharedObject adapt(SharedObject library, LibrarySettings settings) {
        Path file = library.input().path();
        if (execution().runtime().isSharedWithProcess(library.soname())) {
            return library.with(SharedObject.Binding.SYSTEM);
        }
        DynamicLoader loader = execution().executor().loader();
        try (SharedLibrary loaded = file == null ? null : loader.openIfLoaded(loader.nameOf(file))) {
            return loaded == null
                    ? IndirectLibraries.addTo(library, execution(), settings.runPath(), loader)
                    : library.with(SharedObject.Binding.LOADED);
        }
    }

    @Override
    public CRuntime runtimeOf(Library library) {
        return execution().runtime();
    }

    @Override
    public List<Path> systemFolders() {
        return execution().executor().libraryFolders();
    }

    @Override
    public List<String> libraryFileNames(String name, boolean staticOnly) {
        return staticOnly ? List.of("lib" + name + ".a") : List.of("lib" + name + ".so", "lib" + name + ".a");
    }

    @Override
    public @Nullable Path installedLibrary(String name) {
        return execution().runtime().installedLibrary(name);
    }

    @Override
    public boolean namesRuntime(String name) {
        return execution().runtime().isImplicitLibrary(name);
    }

    @Override
    public Map<String, String> marksOfUnlistedMembers() {
        return Map.of(
                "__gnu_lto_slim",
                "hold only GCC's intermediate code: compile them without -flto, or add -ffat-lto-objects");
    }

    @Override
    public char versionMark() {
        return '@';
    }

    @Override
    public List<String> spellingsOf(String definedName) {
        return Elf.spellingsOf(definedName);
    }
}
