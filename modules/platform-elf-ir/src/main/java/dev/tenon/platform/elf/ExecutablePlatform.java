package dev.tenon.platform.elf;

import dev.tenon.core.Library;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Executable;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.ExecutableRuntime;
import dev.tenon.platform.elf.executable.ExecutableLinker;
import dev.tenon.platform.elf.executable.Imports;
import dev.tenon.platform.elf.link.LinkerDefinedNames;
import dev.tenon.platform.elf.read.ElfObject;
import dev.tenon.platform.elf.read.SharedObject;
import dev.tenon.platform.elf.runtime.IndirectLibraries;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The ELF platform of a session that writes its program to a file, and so starts and stops nothing. */
final class ExecutablePlatform extends ElfPlatform {
    private final Executable executable;
    private @Nullable ExecutableLinker linker;

    ExecutablePlatform(Executable executable) {
        this.executable = executable;
    }

    @Override
    public void open(SessionContext session) {
        super.open(session);
        Imports imports = new Imports(execution().runtime().runtimeFolders());
        linker = new ExecutableLinker(
                executable,
                execution().machine(),
                imports,
                execution().runtime().forExecutable(imports));
    }

    private ExecutableLinker linker() {
        return Objects.requireNonNull(linker);
    }

    @Override
    protected void link(Batch batch) {
        linker().link(batch);
    }

    @Override
    protected Map<String, String> perUnitNames() {
        Map<String, String> names = new HashMap<>();
        for (List<String> some : List.of(LinkerDefinedNames.ALL, ExecutableLinker.OWN_NAMES)) {
            for (String name : some) {
                names.put(name, "");
            }
        }
        return names;
    }

    @Override
    void admit(ElfObject object) {
        if (object.usesThreadLocals()) {
            executable.noteThreadLocals(object.threadLocalBytes());
        }
    }

    @Override
    SharedObject adapt(SharedObject library, LibrarySettings settings) {
        if (execution().runtime().isSharedWithProcess(library.soname())) {
            return library.with(SharedObject.Binding.SYSTEM);
        }
        executable.noteThreadLocals(library.needsStaticTls() ? library.threadLocalsSize() : 0);
        return IndirectLibraries.addTo(library, execution(), settings.runPath(), null);
    }

    @Override
    public CRuntime runtimeOf(Library library) {
        return linker().runtime();
    }

    @Override
    public void runMain(Library library) {
        library.alias(ExecutableLinker.MAIN, "main", 0);
        library.require(ExecutableRuntime.START);
        library.initialize();
    }

    @Override
    public void initialize(List<? extends PlatformUnit> units) {}

    @Override
    public void deinitialize(List<? extends PlatformUnit> units) {}

    @Override
    public void finish(List<? extends BatchUnit> units) {}
}
