package dev.tenon.platform.coff.read;

import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The members of import libraries. Each becomes an object with a pointer, and a jump through it for a function. The
 * pointer refers to {@code DLL!NAME}, which is NAME in whatever the library links against, unless the runtime has it.
 */
public final class Imports {
    private static final long JUMP_THROUGH_POINTER = 0xcccc0000000025ffL;
    /** Begins the name by which a member from GNU's dlltool refers to its DLL. */
    private static final String HEAD_PREFIX = "_head_";

    /** Ends the name of the text that spells that DLL out, which is in a member of its own. */
    private static final String NAME_SUFFIX = "_iname";

    /** What a name means beside the pointer to it. */
    private enum Type {
        CODE,
        DATA,
        CONST
    }

    // How the DLL spells the name.
    private static final int NAME_NOPREFIX = 2;
    private static final int NAME_UNDECORATE = 3;
    private static final int NAME_EXPORTAS = 4;

    private Imports() {}

    /** Microsoft's form: a header, the symbol, and the DLL. An import by ordinal is sought under the symbol's name. */
    static CoffObject readShort(ByteBuffer file, Origin origin) {
        List<String> texts = new ArrayList<>();
        for (int at = Coff.HEADER_SIZE, end;
                texts.size() < 3 && (end = NameList.indexOf(file, at, file.limit(), 0)) > at;
                at = end + 1) {
            texts.add(NameList.decode(file, at, end - at));
        }
        int type = file.getShort(18) & 3;
        int spelling = file.getShort(18) >> 2 & 7;
        if (texts.size() < (spelling == NAME_EXPORTAS ? 3 : 2)
                || type >= Type.values().length
                || spelling > NAME_EXPORTAS) {
            throw origin.malformed("is a member of an import library, but is truncated or corrupt");
        }
        String symbol = texts.getFirst();
        String name = spelling == NAME_EXPORTAS ? texts.get(2) : symbol;
        if (spelling == NAME_NOPREFIX || spelling == NAME_UNDECORATE) {
            name = name.substring("?@_".indexOf(name.charAt(0)) < 0 ? 0 : 1);
            name = spelling == NAME_UNDECORATE ? name.substring(0, (name + "@").indexOf('@')) : name;
        }
        return objectFor(symbol, Type.values()[type], texts.get(1), name, file, origin);
    }

    /** GNU's form: an object with rows of the image's import tables. One that begins or ends a table stays as it is. */
    static CoffObject fromTables(CoffObject object, ByteBuffer file) {
        CoffSections sections = object.sections();
        CoffSymbols symbols = object.table();
        String symbol = "";
        String dll = "";
        Type type = Type.DATA;
        for (int i = 0; i < symbols.globalCount(); i++) {
            int section = symbols.section(symbols.global(i));
            String name = symbols.name(symbols.global(i));
            if (section > 0
                    && name.startsWith(Coff.POINTER_PREFIX)
                    && sections.name(section).equals(".idata$5")) {
                symbol = name.substring(Coff.POINTER_PREFIX.length());
            } else if (section <= 0 && name.startsWith(HEAD_PREFIX)) {
                dll = name.substring(HEAD_PREFIX.length());
            }
            type = section > 0 && sections.isCode(section) ? Type.CODE : type;
        }
        if (symbol.isEmpty()) {
            return object;
        }
        CoffObject pointer = objectFor(symbol, type, dll, nameInDll(sections, symbol), file, sections.origin());
        pointer.imply(HEAD_PREFIX + dll);
        return pointer;
    }

    /** If this member of GNU's spells out a DLL: what stands for that DLL in the others' references, and its name. */
    public static Map<String, String> dllNamedBy(CoffObject object) {
        CoffSymbols symbols = object.table();
        for (int i = 0; object.sections().hasImportTables() && i < symbols.globalCount(); i++) {
            String name = symbols.name(symbols.global(i));
            int section = symbols.section(symbols.global(i));
            if (section > 0 && name.endsWith(NAME_SUFFIX)) {
                ByteBuffer text = object.sections().contents(section);
                String head = name.substring(0, name.length() - NAME_SUFFIX.length());
                return Map.of(
                        head.startsWith("__") ? head.substring(2) : head,
                        NameList.decode(text, 0, Math.max(0, NameList.indexOf(text, 0, text.limit(), 0))));
            }
        }
        return Map.of();
    }

    /** It follows a hint of two bytes. */
    private static String nameInDll(CoffSections sections, String symbol) {
        for (int section = 1; section < sections.count(); section++) {
            if (sections.name(section).equals(".idata$6")) {
                ByteBuffer row = sections.contents(section);
                int end = NameList.indexOf(row, Short.BYTES, row.limit(), 0);
                return end > Short.BYTES ? NameList.decode(row, Short.BYTES, end - Short.BYTES) : symbol;
            }
        }
        return symbol;
    }

    private static CoffObject objectFor(
            String symbol, Type type, String dll, String name, ByteBuffer input, Origin origin) {
        ObjectWriter writer = new ObjectWriter();
        int target = type == Type.DATA ? 1 : 2;
        int pointer = writer.section(".rdata", Coff.SCN_MEM_READ, 0, 0, X86Types.ADDR64, target);
        writer.symbol(Coff.POINTER_PREFIX + symbol, pointer);
        if (type == Type.CODE) {
            int flags = Coff.SCN_CNT_CODE | Coff.SCN_MEM_EXECUTE | Coff.SCN_MEM_READ;
            writer.symbol(symbol, writer.section(".text", flags, JUMP_THROUGH_POINTER, 2, X86Types.REL32, 0));
        } else if (type == Type.CONST) {
            writer.symbol(symbol, pointer);
        }
        writer.symbol(dll + Coff.DLL_SEPARATOR + name, 0);
        CoffObject object = new CoffObject(writer.write(), origin, input, "COFF import", List.of());
        object.symbols().add(name, SymbolList.WEAK_REFERENCE | SymbolList.IMPORTED | SymbolList.IMPLIED, 0);
        return object;
    }
}
