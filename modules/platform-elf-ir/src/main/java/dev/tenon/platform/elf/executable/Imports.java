package dev.tenon.platform.elf.executable;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Limits;
import dev.tenon.core.link.Origin;
import dev.tenon.host.ExecutableRuntime;
import dev.tenon.jitlink.relocate.LoadTimeValue;
import dev.tenon.platform.elf.read.SharedSymbols;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The shared libraries of a session's executable, and the symbols that it may take from them. Needs the link lock. */
public final class Imports implements ExecutableRuntime.RuntimeFiles {
    private final List<Symbol> symbols = new ArrayList<>();
    private final Map<String, @Nullable Library> runtime = new HashMap<>();
    private final List<Path> runtimeFolders;

    /** A shared library, under the name that {@code DT_NEEDED} gives it. */
    static final class Library {
        final String name;
        final SharedSymbols symbols;
        private final Map<Integer, Symbol> imported = new HashMap<>();

        Library(String name, SharedSymbols symbols) {
            this.name = name;
            this.symbols = symbols;
        }
    }

    /** The number is that in its {@link LoadTimeValue}s, and the index that in the library's table. */
    static final class Symbol {
        final int number;
        final Library library;
        final int index;

        Symbol(int number, Library library, int index) {
            this.number = number;
            this.library = library;
            this.index = index;
        }

        long value(LoadTimeValue.Kind kind) {
            return LoadTimeValue.of(kind, number);
        }
    }

    public Imports(List<Path> runtimeFolders) {
        this.runtimeFolders = runtimeFolders;
    }

    Symbol symbolOf(Library library, int index) {
        Symbol known = library.imported.get(index);
        if (known == null) {
            if (symbols.size() == LoadTimeValue.MAX_SYMBOLS) {
                throw Limits.exceeded(
                        Origin.of(library.name), "is asked for too many names", LoadTimeValue.MAX_SYMBOLS);
            }
            known = new Symbol(symbols.size(), library, index);
            symbols.add(known);
            library.imported.put(index, known);
        }
        return known;
    }

    Symbol behind(long value) {
        return symbols.get(LoadTimeValue.symbolOf(value));
    }

    /** {@link BatchUnit#UNDEFINED} if the library lacks the name. */
    long addressIn(Library library, String name) {
        int index = library.symbols.find(name);
        if (index == SharedSymbols.ABSENT) {
            return BatchUnit.UNDEFINED;
        }
        return library.symbols.isAbsolute(index)
                ? library.symbols.valueOf(index)
                : symbolOf(library, index).value(LoadTimeValue.Kind.ADDRESS);
    }

    /** A part of the C runtime; null if it is not installed. */
    @Nullable
    Library partOfRuntime(String soname) {
        if (!runtime.containsKey(soname)) {
            Library found = null;
            for (int i = 0; found == null && i < runtimeFolders.size(); i++) {
                Path file = runtimeFolders.get(i).resolve(soname);
                found = Files.isRegularFile(file)
                        ? new Library(soname, new SharedSymbols(Input.mapBriefly(file)))
                        : null;
            }
            runtime.put(soname, found);
        }
        return runtime.get(soname);
    }

    @Override
    public long find(String soname, String name) {
        Library library = partOfRuntime(soname);
        long address = library == null ? BatchUnit.UNDEFINED : addressIn(library, name);
        return address == BatchUnit.UNDEFINED ? 0 : address;
    }

    @Override
    public boolean isThreadLocal(long address) {
        return LoadTimeValue.is(address) && behind(address).library.symbols.isThreadLocal(behind(address).index);
    }
}
