package dev.tenon.platform.coff.read;

import dev.tenon.core.link.Archive;
import dev.tenon.core.link.NameList;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Set;

/**
 * The global names that compilers make up, and that every object which uses one also defines. Each object keeps its own,
 * which spares a link most of its names, and spares it one object for the sake of another's string.
 */
public final class PrivateNames {
    private PrivateNames() {}

    /** What a name stands for. */
    enum Kind {
        PUBLIC,
        /** MSVC's strings, and its floating-point and vector constants. */
        CONSTANT,
        /** MinGW's pointers to variables, and a weak external's own definition. */
        OTHER
    }

    /** Nearly every name is settled by its first four letters. */
    static Kind kindOf(ByteBuffer text, int at, int length) {
        return switch (length < "??_C@".length() ? 0 : text.getInt(at)) {
            case 0x435f3f3f -> text.get(at + 4) == '@' ? Kind.CONSTANT : Kind.PUBLIC; // ??_C
            case 0x65725f5f -> startsWith(text, at, length, "__real@") ? Kind.CONSTANT : Kind.PUBLIC;
            case 0x6d785f5f, 0x6d795f5f, 0x6d7a5f5f -> // __xm, __ym, __zm
                startsWith(text, at + 4, length - 4, "m@") ? Kind.CONSTANT : Kind.PUBLIC;
            case 0x6665722e -> startsWith(text, at, length, ".refptr.") ? Kind.OTHER : Kind.PUBLIC;
            case 0x6165772e -> startsWith(text, at, length, ".weak.") ? Kind.OTHER : Kind.PUBLIC;
            default -> Kind.PUBLIC;
        };
    }

    static boolean isPrivate(NameList names, int index) {
        return kindOf(names.buffer(index), names.offset(index), names.length(index)) != Kind.PUBLIC;
    }

    static boolean startsWith(ByteBuffer text, int at, int length, String ascii) {
        for (int i = 0; i < ascii.length(); i++) {
            if (i == length || text.get(at + i) != ascii.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** Removes these, and some others. The names of an archive's own index all lie in one table. */
    public static Archive.Index removeFrom(Archive.Index index, Set<String> others) {
        NameList all = index.names();
        ByteBuffer text = all.buffer(0);
        BitSet kept = new BitSet(all.count());
        for (int i = 0; i < all.count(); i++) {
            if (kindOf(text, all.offset(i), all.length(i)) == Kind.PUBLIC
                    && (others.isEmpty() || !others.contains(all.get(i)))) {
                kept.set(i);
            }
        }
        long[] members = new long[kept.cardinality()];
        NameList names = new NameList(text, members.length);
        for (int i = kept.nextSetBit(0); i >= 0; i = kept.nextSetBit(i + 1)) {
            members[names.add(all.offset(i), all.length(i))] = index.members()[i];
        }
        return new Archive.Index(names, members);
    }
}
