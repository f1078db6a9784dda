package dev.tenon.core.lifetime;

import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.List;

/**
 * What a close is asked to take.
 *
 * @param units units that close while their input stays
 */
public record CloseRequest(List<Namespace> libraries, List<AddedInput> inputs, List<LinkUnit> units) {
    public static CloseRequest of(AddedInput input) {
        return new CloseRequest(List.of(), List.of(input), List.of());
    }

    public static CloseRequest ofLibraries(List<Namespace> libraries) {
        return new CloseRequest(libraries, List.of(), List.of());
    }

    public static CloseRequest ofUnits(List<LinkUnit> units) {
        return new CloseRequest(List.of(), List.of(), units);
    }
}
