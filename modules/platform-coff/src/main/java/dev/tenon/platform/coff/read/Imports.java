package dev.tenon.platform.coff.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The members of import libraries. Each becomes an object with a pointer, and a jump through it for a function. The
 * pointer refers to {@code DLL!NAME}, which is NAME in whatever the library links against, unless the runtime has it.
 */
public final class Imports {
    private static final String KIND = "COFF import";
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
    private static final int ORDINAL = 0;
    private static final int NAME_NOPREFIX = 2;
    private static final int NAME_UNDECORATE = 3;
    private static final int NAME_EXPORTAS = 4;

    private Imports() {}

    /** Microsoft's form: a header, the symbol, and the DLL. Outside that DLL an ordinal goes by the symbol's name. */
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
        String dll = spelling == ORDINAL ? withOrdinal(texts.get(1), file.getShort(16)) : texts.get(1);
        return objectFor(symbol, Type.values()[type], dll, name, file, origin);
    }

    /** GNU's form: an object with rows of the image's import tables. One that begins or ends a table stays as it is. */
    static CoffObject fromTables(CoffObject object, ByteBuffer file) {
        CoffSections sections = object.sections();
        CoffSymbols symbols = object.table();
        String symbol = "";
        String dll = "";
        Type type = Type.DATA;
        ByteBuffer row = file.slice(0, 0);
        for (int rank = 0; rank < symbols.globalCount(); rank++) {
            int global = symbols.global(rank);
            int section = symbols.section(global);
            String name = symbols.name(global);
            if (section > 0
                    && name.startsWith(Coff.POINTER_PREFIX)
                    && sections.name(section).equals(".idata$5")) {
                symbol = name.substring(Coff.POINTER_PREFIX.length());
                row = sections.contents(section);
            } else if (section <= 0 && name.startsWith(HEAD_PREFIX)) {
                dll = name.substring(HEAD_PREFIX.length());
            }
            type = section > 0 && sections.isCode(section) ? Type.CODE : type;
        }
        if (symbol.isEmpty()) {
            return object;
        }
        checkIsOneImport(object, symbol, row);
        long word = row.limit() < Long.BYTES ? 0 : row.getLong(0); // Its top bit marks an ordinal.
        String source = word < 0 ? withOrdinal(dll, (short) word) : dll;
        CoffObject pointer = objectFor(symbol, type, source, nameInDll(sections, symbol), file, sections.origin());
        pointer.imply(HEAD_PREFIX + dll);
        return pointer;
    }

    /** The object is replaced whole, so anything else in it would be lost. {@code ld -r} makes such objects. */
    private static void checkIsOneImport(CoffObject object, String symbol, ByteBuffer row) {
        CoffSymbols symbols = object.table();
        boolean more = row.limit() > Long.BYTES || object.hasInitializer();
        for (int rank = 0; rank < symbols.globalCount(); rank++) {
            int global = symbols.global(rank);
            more |= symbols.section(global) > 0 && !symbols.name(global).endsWith(symbol);
        }
        if (more) {
            throw object.sections()
                    .origin()
                    .error(
                            Problem.Kind.UNSUPPORTED,
                            "has a row of an import table, for '" + symbol + "', among other things",
                            "hint: give the import library as an input of its own");
        }
    }

    private static String withOrdinal(String dll, short ordinal) {
        return dll + Coff.ORDINAL_MARK + Short.toUnsignedInt(ordinal);
    }

    /** The {@code DLL!NAME} that an object was made for; null if it is no import. */
    public static @Nullable String referenceOf(CoffObject object) {
        CoffSymbols symbols = object.table();
        return object.describe().kind().equals(KIND) ? symbols.name(symbols.count() - 1) : null;
    }

    /** The DLL in a reference to {@code DLL!NAME}, given those that {@link CoffObject#namedDll} has found. */
    public static String dllOf(String reference, Map<String, String> spelledOut) {
        int end = reference.indexOf(Coff.DLL_SEPARATOR);
        int ordinal = reference.lastIndexOf(Coff.ORDINAL_MARK, end);
        String dll = reference.substring(0, ordinal < 0 ? end : ordinal);
        return spelledOut.getOrDefault(dll, dll);
    }

    /** What that DLL is asked for: the name, or {@code #} and an ordinal. */
    public static String exportOf(String reference) {
        int end = reference.indexOf(Coff.DLL_SEPARATOR);
        int ordinal = reference.lastIndexOf(Coff.ORDINAL_MARK, end);
        return ordinal < 0 ? reference.substring(end + 1) : reference.substring(ordinal, end);
    }

    static Map<String, String> dllNamedBy(CoffSections sections, CoffSymbols symbols) {
        for (int rank = 0; rank < symbols.globalCount(); rank++) {
            int global = symbols.global(rank);
            String name = symbols.name(global);
            int section = symbols.section(global);
            if (section > 0 && name.endsWith(NAME_SUFFIX)) {
                ByteBuffer text = sections.contents(section);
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
        CoffObject object = new CoffObject(writer.write(), origin, input, KIND, List.of());
        object.symbols().add(name, SymbolList.WEAK_REFERENCE | SymbolList.IMPORTED | SymbolList.IMPLIED, 0);
        return object;
    }
}
