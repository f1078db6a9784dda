package dev.tenon.platform.elf.executable;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.host.ExecutableRuntime;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.relocate.LoadTimeValue;
import dev.tenon.platform.elf.link.LinkerDefinedNames;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.SharedObject;
import dev.tenon.platform.elf.read.SharedSymbols;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The dynamic symbols that are no object's own. */
final class Exports {
    private final ProgramImage image;
    private final ExecutableLinkage program;
    private final PartLink link;

    Exports(ProgramImage image) {
        this.image = image;
        program = image.parts.getFirst();
        link = image.links().getFirst();
    }

    /** Whether the program, or a library that is not the system's, has a name. */
    private boolean isTaken(String name) {
        Batch.Definition bound = program.part().bindingOf(name);
        if (bound != null && !(bound.unit().image() instanceof NeededImage)) {
            return true;
        }
        for (NeededImage library : program.libraries) {
            if (library.object.binding() != SharedObject.Binding.SYSTEM
                    && library.library.symbols.find(name) != SharedSymbols.ABSENT) {
                return true;
            }
        }
        return false;
    }

    /** A runtime that intercepts {@code sigaction}, as a sanitizer's does, reports crashes itself. */
    boolean reportsCrashes() {
        return !isTaken("sigaction") && !isTaken("signal");
    }

    /** What shared libraries take from {@code --defsym}, by name. It may add stubs and copies. */
    Map<String, Long> definedOnLine() {
        Map<String, Long> names = new LinkedHashMap<>(0);
        for (NeededImage library : program.libraries) {
            BatchUnit unit = library.unit;
            for (int entry = 0;
                    library.object.binding() != SharedObject.Binding.SYSTEM && entry < unit.entries();
                    entry++) {
                Batch.Definition target = unit.needsExport(entry) ? unit.targetOf(entry) : null;
                if (target != null
                        && !(target.unit().image() instanceof ObjectImage)
                        && !(target.unit().image() instanceof NeededImage)) {
                    long value = unit.addressOf(entry);
                    names.put(
                            unit.nameOf(entry),
                            LoadTimeValue.is(value)
                                    ? image.relocations.fixedAddressOf(link, image.imports.behind(value))
                                            + LoadTimeValue.addendOf(value)
                                    : value);
                }
            }
        }
        return names;
    }

    void addTo(DynamicSymbols symbols, Map<String, Long> definedOnLine, boolean reportsCrashes) {
        for (NeededImage library : program.libraries) {
            symbols.need(library.path());
        }
        for (String soname : image.runtime.librariesAmong(usedLibraries())) {
            symbols.need(soname);
        }
        for (Map.Entry<Imports.Symbol, Long> used : image.relocations.used.entrySet()) {
            symbols.addImport(used.getKey(), used.getValue(), sectionOf(used.getValue()));
        }
        for (Map.Entry<String, Long> name : definedOnLine.entrySet()) {
            symbols.addExport(name.getKey(), 0, sectionOf(name.getValue()), name.getValue());
        }
        for (String name : ProgramImage.BOUNDS) {
            Batch.Definition bound = program.part().bindingOf(name);
            if (bound == null || bound.unit().image() instanceof NeededImage) {
                symbols.addExport(
                        name,
                        0,
                        name.contains("data") ? Section.DATA : Section.ZEROS,
                        LinkerDefinedNames.valueOf(link, name));
            }
        }
        for (String name : reportsCrashes ? ExecutableRuntime.INTERPOSERS : List.<String>of()) {
            if (!isTaken(name)) {
                symbols.addExport(name, Elf.STT_FUNC, Section.TEXT, image.addressInStart(name));
            }
        }
    }

    private Set<String> usedLibraries() {
        Set<String> names = new HashSet<>();
        for (Imports.Symbol symbol : image.relocations.used.keySet()) {
            names.add(symbol.library.name);
        }
        return names;
    }

    private Section sectionOf(long address) {
        ImageMemory memory = image.memory;
        if (address < memory.codeStart || address > memory.zerosEnd) {
            return Section.NULL;
        } else if (address < memory.dataStart) {
            return address < memory.constantsStart ? Section.TEXT : Section.GOT;
        }
        return address < memory.storedDataEnd() ? Section.DATA : Section.ZEROS;
    }
}
