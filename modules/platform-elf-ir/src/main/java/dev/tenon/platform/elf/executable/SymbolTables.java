package dev.tenon.platform.elf.executable;

import dev.tenon.core.link.Input;
import dev.tenon.core.link.Limits;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SecondCore;
import dev.tenon.jitlink.layout.PartLink;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code .symtab} and the names of both tables, joined from what each object has. */
final class SymbolTables {
    /** The linker's own come last. */
    final List<ObjectSymbols> owners;

    final int namesSize;
    final int firstGlobal;
    final int count;

    SymbolTables(List<ObjectSymbols> owners) {
        this.owners = owners;
        long names = 1;
        int locals = 1;
        int globals = 0;
        for (ObjectSymbols owner : owners) {
            owner.namesAt = (int) names;
            owner.locals.moveNames(owner.namesAt);
            owner.globals.moveNames(owner.namesAt);
            names += owner.namesLength;
            locals += owner.locals.count;
            globals += owner.globals.count;
        }
        if (names > Input.MAX_SIZE) {
            throw Limits.exceeded(Origin.NONE, "the program's names have too many bytes", Input.MAX_SIZE);
        }
        namesSize = (int) names;
        firstGlobal = locals;
        count = locals + globals;
    }

    /** Reads a part's objects, on both cores if that pays. */
    static List<ObjectSymbols> read(PartLink link, boolean exports) {
        @Nullable ObjectSymbols[] read = new ObjectSymbols[link.objects.size()];
        if (link.isLarge()) {
            new SecondCore.Loop(read.length) {
                @Override
                protected void work() {
                    for (int i; (i = nextItem()) >= 0; ) {
                        read[i] = ObjectSymbols.of(link.objects.get(i), link, exports);
                    }
                }
            }.runOnBothCores();
        }
        List<ObjectSymbols> all = new ArrayList<>(read.length);
        for (int i = 0; i < read.length; i++) {
            ObjectSymbols known = read[i];
            all.add(known != null ? known : ObjectSymbols.of(link.objects.get(i), link, exports));
        }
        return all;
    }

    ByteBuffer symbols(LargeBuffers buffers) {
        ByteBuffer table = buffers.take((long) count * Section.SYMBOLS.entrySize);
        LongBuffer words = table.asLongBuffer().position(SymbolRows.WORDS);
        for (ObjectSymbols owner : owners) {
            owner.locals.appendTo(words);
        }
        for (ObjectSymbols owner : owners) {
            owner.globals.appendTo(words);
        }
        return table;
    }

    ByteBuffer names(LargeBuffers buffers) {
        ByteBuffer table = buffers.take(namesSize);
        for (ObjectSymbols owner : owners) {
            System.arraycopy(owner.names, 0, table.array(), table.arrayOffset() + owner.namesAt, owner.namesLength);
        }
        return table;
    }
}
