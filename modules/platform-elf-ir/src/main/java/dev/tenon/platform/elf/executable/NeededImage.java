package dev.tenon.platform.elf.executable;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.platform.elf.read.SharedObject;
import dev.tenon.platform.elf.read.SharedSymbols;

/** A shared library on the link line, which the system's loader will load with the executable. */
final class NeededImage implements LibraryImage {
    final BatchUnit unit;
    final SharedObject object;
    final Imports.Library library;
    private final Imports imports;
    private final long[] addresses;

    NeededImage(BatchUnit unit, String name, Imports imports) {
        this.unit = unit;
        this.imports = imports;
        object = (SharedObject) unit.definitions();
        library = new Imports.Library(name, new SharedSymbols(object));
        addresses = new long[unit.entries()];
    }

    @Override
    public long addressOf(int entry) {
        addresses[entry] =
                addresses[entry] == 0 ? addressOf(object.symbols().names().get(entry)) : addresses[entry];
        return addresses[entry];
    }

    @Override
    public long addressOf(String versionedName) {
        return imports.addressIn(library, versionedName);
    }

    @Override
    public String path() {
        return library.name;
    }

    @Override
    public void runDestructors() {}

    @Override
    public void unload() {}
}
