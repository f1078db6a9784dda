package dev.tenon.core.link;

import dev.tenon.core.Unit;
import java.util.Optional;

/** What every {@link Unit} can also tell, for code that hands a shared library on to the system's loader. */
public interface LoadedUnit {
    /** See {@link Image#loadedAs}. Empty unless the unit is one shared library, and has been linked. */
    Optional<String> loadedAs();
}
