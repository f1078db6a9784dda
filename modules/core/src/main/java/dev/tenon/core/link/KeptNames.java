package dev.tenon.core.link;

import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A table of names that serves one link of a program after another. Its names keep their numbers, so a list that an earlier
 * link has entered, such as the index or a member of a kept archive, need not be hashed or compared again.
 */
public final class KeptNames {
    public final Names names = new Names(true);

    private final Map<NameList, int[]> numbers = new WeakHashMap<>();

    private int expected;
    private boolean missed;

    public boolean knows(NameList list) {
        return numbers.containsKey(list);
    }

    /**
     * Interns a name of a list that is new, such as a shared library's, which is read for each link. If an earlier link had
     * the same list, the names that it brought have numbers in a row.
     */
    public int intern(NameList list, int index) {
        if (names.has(expected, list.buffer(index), list.offset(index), list.length(index))) {
            names.use(expected);
            missed = false;
            return expected++;
        }
        int id = names.intern(list.buffer(index), list.offset(index), list.length(index));
        // One name that others had brought does not end the row.
        expected = missed ? id + 1 : expected;
        missed = true;
        return id;
    }

    /** Counts a use of each name, and returns their numbers; or null if the list is new. */
    public int @Nullable [] use(NameList list) {
        int[] known = numbers.get(list);
        if (known == null) {
            return null;
        }
        int[] ids = known.clone();
        for (int id : ids) {
            names.use(id);
        }
        return ids;
    }

    public void note(NameList list, int[] ids) {
        numbers.put(list, ids.clone());
    }

    /** Ends a link. False if the table is not worth keeping, since over a quarter of its names are of earlier links only. */
    public boolean rest() {
        return names.dropUsers() <= names.limit() / 4;
    }
}
