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

    public boolean knows(NameList list) {
        return numbers.containsKey(list);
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
