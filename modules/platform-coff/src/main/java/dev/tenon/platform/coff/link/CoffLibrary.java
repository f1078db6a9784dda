package dev.tenon.platform.coff.link;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.memory.PartMemory;
import dev.tenon.platform.coff.read.Directed;
import dev.tenon.platform.coff.read.LinkerOptions;
import dev.tenon.platform.coff.read.OutputRules;
import java.util.LinkedHashMap;
import java.util.Map;

/** What the objects of one library share as those of one native image do. */
public final class CoffLibrary {
    private final Map<BatchUnit, LinkerOptions> directives = new LinkedHashMap<>(0);
    private long imageBase;

    public synchronized void add(BatchUnit unit) {
        if (unit.definitions() instanceof Directed input && input.directives().concernsLibrary()) {
            directives.put(unit, input.directives());
        }
    }

    public synchronized void remove(BatchUnit unit) {
        directives.remove(unit);
    }

    /** The directives that concern more than their own unit, in link order. */
    public synchronized Map<BatchUnit, LinkerOptions> directives() {
        return new LinkedHashMap<>(directives);
    }

    synchronized OutputRules outputRules() {
        return new OutputRules(directives.values());
    }

    /** One batch's tables refer to another's by their distance from the base, so it stays while it is in reach. */
    synchronized long imageBaseFor(PartMemory memory) {
        long own = memory.imageBase();
        if (imageBase == 0 || own < imageBase || memory.end(Layout.ZEROS) - imageBase > Integer.MAX_VALUE) {
            imageBase = own;
        }
        return imageBase;
    }
}
