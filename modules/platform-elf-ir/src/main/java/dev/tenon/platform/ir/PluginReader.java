package dev.tenon.platform.ir;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.llvm.LlvmInstallation;
import dev.tenon.platform.elf.read.ElfFormat;
import dev.tenon.platform.elf.read.SharedObject;
import java.io.File;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds and reads pass plugins. Loading one runs its constructors, so all that can be told from the file is told here. */
final class PluginReader {
    private static final String ENTRY_POINT = "llvmGetPassPluginInfo";
    private static final String POLLY_ENTRY_POINT = "_Z18getPollyPluginInfov";

    private final Map<File, Long> stamps = new HashMap<>();
    private boolean mayReadFiles;

    /** Whether the plugins' digests still say all that they do. */
    boolean areSelfContained() {
        for (Map.Entry<File, Long> plugin : stamps.entrySet()) {
            if (FileStamp.of(plugin.getKey()) != plugin.getValue()) {
                return false;
            }
        }
        return !mayReadFiles;
    }

    /** A plugin that is named again, by whatever path, keeps its first place. */
    List<PluginFile> readAll(List<Path> names, File llvm) {
        List<PluginFile> plugins = new ArrayList<>();
        Set<String> digests = new HashSet<>();
        for (Path name : names) {
            PluginFile plugin = read(locate(name, llvm));
            if (digests.add(plugin.digest())) {
                plugins.add(plugin);
            }
        }
        return plugins;
    }

    /** As with clang, a bare name can be that of a plugin that came with LLVM. */
    private static Path locate(Path name, File llvm) {
        File installed = name.getParent() == null && !name.toFile().exists()
                ? LlvmInstallation.findBeside(llvm, name.toString())
                : null;
        return installed == null ? name : installed.toPath();
    }

    private PluginFile read(Path file) {
        stamps.put(file.toFile(), FileStamp.of(file.toFile()));
        Input input = Input.read(Origin.of(file.toString()), file);
        ElfFormat format = new ElfFormat();
        if (!format.recognizes(input.buffer()) || !(format.read(input) instanceof SharedObject library)) {
            throw notAPlugin(input, "it is not a shared library");
        }
        if (!defines(library, ENTRY_POINT)) {
            throw notAPlugin(input, "it does not export " + ENTRY_POINT);
        }
        byte[] contents = input.bytes().toArray(ValueLayout.JAVA_BYTE);
        boolean isPolly = defines(library, POLLY_ENTRY_POINT);
        // Polly reads only what an option tells it to.
        mayReadFiles |=
                !isPolly && OutsideFiles.mayBeReadByPlugin(importsOf(library), library.dependentLibraries(), contents);
        return new PluginFile(
                file.toAbsolutePath().toString(), PluginFile.digestOf(contents), isPolly, library.dependentLibraries());
    }

    private static List<String> importsOf(SharedObject library) {
        SymbolList symbols = library.symbols();
        List<String> imports = new ArrayList<>();
        for (int entry = 0; entry < symbols.count(); entry++) {
            if (!SymbolList.isDefinition(symbols.flags(entry))) {
                imports.add(symbols.names().get(entry));
            }
        }
        return imports;
    }

    private static boolean defines(SharedObject library, String name) {
        SymbolList symbols = library.symbols();
        for (int entry = 0; entry < symbols.count(); entry++) {
            if (SymbolList.isDefinition(symbols.flags(entry))
                    && symbols.names().get(entry).equals(name)) {
                return true;
            }
        }
        return false;
    }

    private static LinkException notAPlugin(Input input, String reason) {
        return input.origin().error(Problem.Kind.PLUGIN_FAILED, "is not a pass plugin: " + reason);
    }
}
