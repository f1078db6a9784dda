package dev.tenon.platform.coff.read;

import dev.tenon.core.link.Archive;
import dev.tenon.core.link.NameList;
import java.nio.ByteBuffer;
import java.util.Set;

/**
 * The global names that compilers make up, and that every object which uses one also defines. Each object keeps its own,
 * which spares a link most of its names, and spares it one object for the sake of another's string.
 */
public final class PrivateNames {
    private PrivateNames() {}

    /** MSVC's names for strings and for floating-point and vector constants. */
    static boolean isConstant(ByteBuffer text, int at, int length) {
        return switch (length < "??_C@".length() ? 0 : text.getInt(at)) {
            case 0x435f3f3f -> text.get(at + 4) == '@'; // ??_C
            case 0x65725f5f -> startsWith(text, at, length, "__real@");
            case 0x6d785f5f, 0x6d795f5f, 0x6d7a5f5f -> startsWith(text, at + 4, length - 4, "m@"); // __xm, __ym, __zm
            default -> false;
        };
    }

    /** Those, MinGW's pointers to variables, and the name of a weak external's own definition. */
    static boolean isPrivate(ByteBuffer text, int at, int length) {
        return (length > 0 && text.get(at) == '.')
                ? startsWith(text, at, length, ".refptr.") || startsWith(text, at, length, ".weak.")
                : isConstant(text, at, length);
    }

    static boolean isPrivate(NameList names, int index) {
        return isPrivate(names.buffer(index), names.offset(index), names.length(index));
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
        NameList names = new NameList(all.buffer(0), all.count());
        long[] members = new long[all.count()];
        for (int i = 0; i < all.count(); i++) {
            if (!isPrivate(all, i) && (others.isEmpty() || !others.contains(all.get(i)))) {
                members[names.add(all.offset(i), all.length(i))] = index.members()[i];
            }
        }
        return new Archive.Index(names, members);
    }
}
