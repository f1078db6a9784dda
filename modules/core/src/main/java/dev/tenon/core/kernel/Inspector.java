package dev.tenon.core.kernel;

import dev.tenon.core.Inspection;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Script;
import dev.tenon.core.link.SymbolList;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Describes inputs without linking them. */
public final class Inspector {
    private Inspector() {}

    public static Inspection inspect(Path file) {
        InputReader reader = Services.newReader(Compiler.Settings.DEFAULT);
        List<Arena> mappings = new ArrayList<>();
        try {
            Input input = reader.open(file, mappings);
            Contents contents = reader.read(input);
            String name = input.origin().toString();
            if (contents instanceof Definitions definitions) {
                return describe(name, definitions);
            }
            return contents instanceof Archive archive
                    ? describe(name, archive, reader)
                    : describe(name, (Script) contents);
        } finally {
            mappings.forEach(Arena::close);
            reader.restCompiler();
        }
    }

    private static Inspection describe(String name, Archive archive, InputReader reader) {
        List<Inspection> members = new ArrayList<>();
        for (long key : archive.members()) {
            Input member = archive.member(key);
            if (reader.isCode(member)) {
                members.add(describe(member.origin().toString(), reader.readObject(member)));
            }
        }
        return new Inspection(name, "archive", "", List.of(), List.of(), List.of(), List.of(), members);
    }

    private static Inspection describe(String name, Script script) {
        List<String> libraries = new ArrayList<>();
        List<String> options = new ArrayList<>();
        for (Script.Request request : script.requests()) {
            switch (request.kind()) {
                case FILE, LIBRARY -> libraries.add(request.name());
                case SEARCH_FOLDER -> options.add("-L" + request.name());
                case REFERENCE -> options.add("--undefined=" + request.name());
            }
        }
        return new Inspection(name, "linker script", "", List.of(), List.of(), libraries, options, List.of());
    }

    private static Inspection describe(String name, Definitions definitions) {
        SymbolList list = definitions.symbols();
        List<Inspection.Name> symbols = new ArrayList<>();
        for (int entry = 0; entry < list.count(); entry++) {
            int flags = list.flags(entry);
            int binding = flags & SymbolList.BINDING;
            if (binding != SymbolList.GROUP && binding != SymbolList.BOUNDARY && (flags & SymbolList.IMPLIED) == 0) {
                symbols.add(new Inspection.Name(
                        list.names().get(entry),
                        SymbolList.kindOf(flags),
                        SymbolList.isDefinition(flags),
                        binding == SymbolList.WEAK_REFERENCE
                                || binding == SymbolList.WEAK
                                || binding == SymbolList.COMMON,
                        (flags & SymbolList.HIDDEN) != 0,
                        list.size(entry)));
            }
        }
        Definitions.Description description = definitions.describe();
        return new Inspection(
                name,
                description.kind(),
                description.machine(),
                symbols,
                description.initializers(),
                definitions.dependentLibraries(),
                definitions.linkerOptions(),
                List.of());
    }
}
