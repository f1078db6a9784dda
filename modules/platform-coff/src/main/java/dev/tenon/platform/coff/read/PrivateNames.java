package dev.tenon.platform.coff.read;

import dev.tenon.core.link.Archive;
import dev.tenon.core.link.NameList;
import dev.tenon.jitlink.object.NamePrefix;
import java.nio.ByteBuffer;
import java.util.Set;

/**
 * The global names that compilers make up, and that every object which uses one also defines. Each object keeps its own,
 * which spares a link most of its names, and spares it one object for the sake of another's string.
 */
public final class PrivateNames {
    private static final NamePrefix REAL = NamePrefix.of("__real@");
    private static final NamePrefix XMM = NamePrefix.of("__xmm@");
    private static final NamePrefix YMM = NamePrefix.of("__ymm@");
    private static final NamePrefix ZMM = NamePrefix.of("__zmm@");
    private static final NamePrefix WEAK = NamePrefix.of(".weak.");
    static final NamePrefix VARIABLE_POINTER = NamePrefix.of(".refptr.");

    private PrivateNames() {}

    /** Whether a name with this {@link NamePrefix#headOf head} is one of MSVC's strings, floats or vectors. */
    static boolean isConstant(long head) {
        return NamePrefix.MICROSOFT_STRING.matches(head)
                || ((byte) head == '_'
                        && (REAL.matches(head) || XMM.matches(head) || YMM.matches(head) || ZMM.matches(head)));
    }

    /** Whether it is that, one of MinGW's pointers to variables, or a weak external's own definition. */
    static boolean isPrivate(long head) {
        return isConstant(head) || VARIABLE_POINTER.matches(head) || WEAK.matches(head);
    }

    static boolean isPrivate(NameList names, int index) {
        return isPrivate(NamePrefix.headOf(names, index));
    }

    /** Removes these, and some others. The names of an archive's own index all lie in one table. */
    public static Archive.Index removeFrom(Archive.Index index, Set<String> others) {
        NameList all = index.names();
        int first = 0;
        while (first < all.count() && isKept(all, first, others)) {
            first++;
        }
        if (first == all.count()) {
            return index;
        }
        ByteBuffer text = all.buffer(0);
        long[] members = new long[all.count()];
        NameList names = new NameList(text, members.length);
        for (int i = 0; i < all.count(); i++) {
            if (i < first || isKept(all, i, others)) {
                members[names.add(all.offset(i), all.length(i))] = index.members()[i];
            }
        }
        return new Archive.Index(names, members);
    }

    private static boolean isKept(NameList names, int index, Set<String> others) {
        return !isPrivate(names, index) && (others.isEmpty() || !others.contains(names.get(index)));
    }
}
