package dev.tenon.core.session;

import static dev.tenon.core.link.SymbolList.REFERENCE;

import dev.tenon.core.Inspection;
import dev.tenon.core.input.FileInUse;
import dev.tenon.core.input.InputReader;
import dev.tenon.core.input.Transforms;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.Script;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.support.Pinning;
import dev.tenon.core.symbols.SessionCore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Describes inputs without linking them. */
public final class Inspector {
    private final InputReader reader;
    private final Hooks hooks;

    private Inspector(InputReader reader, Hooks hooks) {
        this.reader = reader;
        this.hooks = hooks;
    }

    public static Inspection inspect(Path file) {
        InputReader reader = new InputReader(Compiler.Settings.DEFAULT);
        try {
            return new Inspector(reader, Hooks.NONE).describe(file);
        } finally {
            reader.restCompiler();
        }
    }

    public static Inspection inspect(Path file, LinkSession session) {
        session.checkOpen();
        return Pinning.isNeeded() ? Pinning.call(() -> inspect(file, session.core)) : inspect(file, session.core);
    }

    private static Inspection inspect(Path file, SessionCore session) {
        try (Hooks hooks = session.hooks()) {
            return new Inspector(session.reader, hooks).describe(file);
        }
    }

    private Inspection describe(Path file) {
        List<FileInUse> mapped = new ArrayList<>();
        try {
            Input input = reader.open(file, mapped);
            Contents contents = reader.read(input);
            String name = input.origin().toString();
            if (contents instanceof Definitions definitions) {
                return describe(input.origin(), definitions);
            }
            return contents instanceof Archive archive ? describe(name, archive) : describe(name, (Script) contents);
        } catch (InternalError _) {
            throw FileInUse.truncated(Origin.of(file.toString()));
        } finally {
            mapped.forEach(FileInUse::close);
        }
    }

    private Inspection describe(String name, Archive archive) {
        List<Inspection> members = new ArrayList<>();
        for (long key : archive.members()) {
            Input member = archive.member(key);
            if (reader.isCode(member)) {
                members.add(describe(member.origin(), reader.readObject(member)));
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

    private Inspection describe(Origin origin, Definitions read) {
        Definitions definitions = Transforms.apply(hooks, reader, read, origin);
        SymbolList list = definitions.symbols();
        List<Inspection.Name> symbols = new ArrayList<>();
        for (int entry = 0; entry < list.count(); entry++) {
            int flags = list.flags(entry);
            int binding = flags & SymbolList.BINDING;
            if (binding != SymbolList.COMDAT && binding != SymbolList.START_STOP && (flags & SymbolList.IMPLIED) == 0) {
                symbols.add(new Inspection.Name(
                        reader.nameIn(definitions, entry),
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
                origin.toString(),
                description.kind(),
                description.machine(),
                symbols,
                description.initializers(),
                definitions.dependentLibraries(),
                definitions.linkerOptions(),
                List.of());
    }
}
