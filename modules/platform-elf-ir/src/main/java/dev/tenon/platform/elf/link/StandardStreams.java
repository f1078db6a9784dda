package dev.tenon.platform.elf.link;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.jitlink.relocate.LinkErrors;
import java.util.Set;

/**
 * Up to gcc 12, each object that includes {@code <iostream>} constructs {@code std::cout} and its relatives. From 13 on
 * libstdc++ does, and the object only names a function that such a libstdc++ has. No relocation uses that name, so with an
 * older library the link would succeed, and the first output crash.
 */
public final class StandardStreams {
    private static final String MARKER = "_ZSt21ios_base_library_initv";
    private static final Set<String> STREAMS = Set.of(
            "_ZSt3cin", "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog", "_ZSt4wcin", "_ZSt5wcout", "_ZSt5wcerr", "_ZSt5wclog");

    private StandardStreams() {}

    /** Reports the first object that would use a stream which nothing constructs. */
    public static void check(Batch.Part part, LinkErrors errors) {
        for (BatchUnit unit : part.units()) {
            if (unit.image() instanceof ObjectImage && usesUnconstructed(unit)) {
                errors.add(
                        Problem.Kind.UNDEFINED_SYMBOL,
                        unit.origin().place(),
                        MARKER,
                        "needs the libstdc++ of gcc 13.2 or later (GLIBCXX_3.4.32), and this link's is older: it lacks"
                                + " 'std::ios_base_library_init()', so nothing would construct std::cout",
                        "hint: add the libstdc++.so or libstdc++.a of the compiler that made it; for the command, name"
                                + " that compiler in CXX");
                return;
            }
        }
    }

    private static boolean usesUnconstructed(BatchUnit unit) {
        boolean lacksMarker = false;
        boolean usesStream = false;
        for (int entry = 0; entry < unit.entries(); entry++) {
            if ((unit.flagsOf(entry) & SymbolList.BINDING) == SymbolList.REFERENCE) {
                String name = unit.nameOf(entry);
                lacksMarker |= name.equals(MARKER) && unit.addressOf(entry) == BatchUnit.UNDEFINED;
                usesStream |= STREAMS.contains(name) && unit.addressOf(entry) != BatchUnit.UNDEFINED;
            }
        }
        return lacksMarker && usesStream;
    }
}
