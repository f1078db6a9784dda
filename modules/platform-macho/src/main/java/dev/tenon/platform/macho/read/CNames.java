package dev.tenon.platform.macho.read;

import dev.tenon.core.link.NameList;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.ObjectFile;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** From symbols to the kernel's names. A C name loses its underscore, and any other gets a mark, as it does in LLVM. */
public final class CNames {
    public static final String VERBATIM = "\1";

    private static final String SECTION_START = VERBATIM + "section$start$";
    private static final String SECTION_END = VERBATIM + "section$end$";

    private CNames() {}

    static String of(String symbol) {
        return symbol.startsWith("_") ? symbol.substring(1) : VERBATIM + symbol;
    }

    public static NameList of(NameList symbols) {
        ByteBuffer strings = symbols.count() == 0 ? ByteBuffer.allocate(0) : symbols.buffer(0);
        NameList names = new NameList(strings, symbols.count());
        for (int i = 0; i < symbols.count(); i++) {
            if (symbols.length(i) > 0 && strings.get(symbols.offset(i)) == '_') {
                names.add(symbols.offset(i) + 1, symbols.length(i) - 1);
            } else {
                names.add(of(symbols.get(i)));
            }
        }
        return names;
    }

    /** The name of one end of a section, which is given with its segment. */
    public static String ofBound(String section, boolean start) {
        return (start ? SECTION_START : SECTION_END) + section.replace(',', '$');
    }

    /** What a name bounds; null if it is not such a name. */
    public static ObjectFile.@Nullable Bound boundOf(String name) {
        boolean start = name.startsWith(SECTION_START);
        if (!start && !name.startsWith(SECTION_END)) {
            return null;
        }
        String section = name.substring((start ? SECTION_START : SECTION_END).length());
        return new ObjectFile.Bound(section.replace('$', ','), start);
    }

    static void declareBounds(SymbolList list, String section) {
        list.add(ofBound(section, true), SymbolList.START_STOP, 0);
        list.add(ofBound(section, false), SymbolList.START_STOP, 0);
    }
}
