package dev.tenon.lto;

import dev.tenon.lto.BitcodeSymbol.SelectionKind;
import dev.tenon.lto.GlobalValue.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One module's own records. Its inner blocks are read when something needs them, and function bodies never. */
final class IrModule {
    private static final int MODULE_CODE_VERSION = 1;
    private static final int MODULE_CODE_TRIPLE = 2;
    private static final int MODULE_CODE_DATALAYOUT = 3;
    private static final int MODULE_CODE_ASM = 4;
    private static final int MODULE_CODE_SECTIONNAME = 5;
    private static final int MODULE_CODE_GLOBALVAR = 7;
    private static final int MODULE_CODE_FUNCTION = 8;
    private static final int MODULE_CODE_COMDAT = 12;
    private static final int MODULE_CODE_ALIAS = 14;
    private static final int MODULE_CODE_IFUNC = 18;
    private static final int VERSION_WITH_STRING_TABLE = 2;

    record ComdatRecord(long nameOffset, long nameSize, SelectionKind selectionKind) {}

    private final Block block;
    private final StringTable strings;
    private final Budget budget;
    private final List<GlobalValue> globals = new ArrayList<>();
    private final List<String> sections = new ArrayList<>();
    private final List<ComdatRecord> comdats = new ArrayList<>();
    private final Map<Integer, Block> innerBlocks = new HashMap<>();
    private Map<Long, List<Abbreviation>> blockInfo = Map.of();
    private Triple triple = Triple.parse("");
    private String dataLayoutText = "";
    private final StringBuilder assembly = new StringBuilder();
    private boolean hasIndirectFunctions;
    private @Nullable DataLayout dataLayout;
    private @Nullable Types types;
    private @Nullable Constants constants;
    private @Nullable ParameterAttributes parameterAttributes;

    IrModule(Block block, StringTable strings, Budget budget) {
        this.block = block;
        this.strings = strings;
        this.budget = budget;
        BlockReader reader = new BlockReader(block);
        while (reader.next()) {
            Block inner = reader.innerBlock();
            if (inner == null) {
                budget.spend(Budget.OBJECT);
                readRecord(reader);
            } else {
                note(inner);
            }
        }
    }

    private void readRecord(BlockReader record) {
        switch (record.code()) {
            case MODULE_CODE_VERSION -> {
                if (record.operand(0) != VERSION_WITH_STRING_TABLE) {
                    throw record.error("the module's format has version " + record.operand(0) + ", and only "
                            + VERSION_WITH_STRING_TABLE + " is known");
                }
            }
            case MODULE_CODE_TRIPLE -> triple = Triple.parse(record.text());
            case MODULE_CODE_DATALAYOUT -> dataLayoutText = record.text();
            // From LLVM 23 on, pieces for different processors have a record each.
            case MODULE_CODE_ASM -> assembly.append(record.text()).append('\n');
            case MODULE_CODE_SECTIONNAME -> sections.add(record.text());
            case MODULE_CODE_COMDAT ->
                comdats.add(new ComdatRecord(record.operand(0), record.operand(1), selectionKind(record.operand(2))));
            case MODULE_CODE_GLOBALVAR -> globals.add(GlobalValue.variable(record));
            case MODULE_CODE_FUNCTION -> globals.add(GlobalValue.function(record));
            case MODULE_CODE_ALIAS -> globals.add(GlobalValue.indirect(Kind.ALIAS, record));
            case MODULE_CODE_IFUNC -> {
                globals.add(GlobalValue.indirect(Kind.IFUNC, record));
                hasIndirectFunctions = true;
            }
            default -> {}
        }
    }

    private static SelectionKind selectionKind(long code) {
        return switch (Math.clamp(code, 0, Integer.MAX_VALUE)) {
            case 2 -> SelectionKind.EXACT_MATCH;
            case 3 -> SelectionKind.LARGEST;
            case 4 -> SelectionKind.NO_DEDUPLICATE;
            case 5 -> SelectionKind.SAME_SIZE;
            default -> SelectionKind.ANY;
        };
    }

    private void note(Block inner) {
        switch (inner.id()) {
            case Block.BLOCKINFO -> blockInfo = BlockReader.readBlockInfo(inner);
            case Block.TYPE, Block.CONSTANTS, Block.METADATA, Block.PARAMATTR, Block.PARAMATTR_GROUP -> {
                if (innerBlocks.put(inner.id(), inner) != null) {
                    throw inner.error("the module has a second block with ID " + inner.id());
                }
            }
            default -> {}
        }
    }

    /** A reader for the inner block with this ID, or null if there is none. */
    @Nullable
    BlockReader open(int id) {
        Block inner = innerBlocks.get(id);
        return inner == null ? null : new BlockReader(inner, blockInfo.getOrDefault((long) id, List.of()));
    }

    Budget budget() {
        return budget;
    }

    Triple triple() {
        return triple;
    }

    boolean hasAssembly() {
        return !assembly.isEmpty();
    }

    boolean hasIndirectFunctions() {
        return hasIndirectFunctions;
    }

    /** In the order of their records, in which the index is the value's ID. */
    List<GlobalValue> globals() {
        return globals;
    }

    List<GlobalValue> globalsInSymbolOrder() {
        List<GlobalValue> ordered = new ArrayList<>(globals.size());
        for (Kind kind : Kind.values()) {
            for (GlobalValue global : globals) {
                if (global.kind() == kind) {
                    ordered.add(global);
                }
            }
        }
        return ordered;
    }

    String nameOf(GlobalValue global) {
        return strings.get(global.nameOffset(), global.nameSize());
    }

    String nameOf(ComdatRecord comdat) {
        return strings.get(comdat.nameOffset(), comdat.nameSize());
    }

    String sectionOf(GlobalValue global) {
        return global.section() == 0 ? "" : at(sections, global.section() - 1, "section name");
    }

    @Nullable
    ComdatRecord comdatOf(GlobalValue global) {
        return global.comdat() == 0 ? null : at(comdats, global.comdat() - 1, "comdat");
    }

    /** The function, variable or ifunc that a global is or, through aliases, lies in. Null for a plain address. */
    @Nullable
    GlobalValue objectOf(GlobalValue global) {
        GlobalValue object = global;
        while (object != null && object.kind() == Kind.ALIAS) {
            budget.spend(1);
            object = constants().baseOf(object.value());
        }
        return object;
    }

    /** The arrays, such as {@code llvm.used}, that have one of these two names. */
    List<GlobalValue> arraysNamed(String first, String second) {
        List<GlobalValue> arrays = new ArrayList<>();
        for (GlobalValue global : globals) {
            if (global.kind() == Kind.VARIABLE && global.linkage() == Linkage.APPENDING && !global.declaration()) {
                String name = nameOf(global);
                if (name.equals(first) || name.equals(second)) {
                    arrays.add(global);
                }
            }
        }
        return arrays;
    }

    boolean hasStartUpCode() {
        for (GlobalValue array : arraysNamed("llvm.global_ctors", "llvm.global_dtors")) {
            if (types().arrayLength(array.type()) != 0) {
                return true;
            }
        }
        return false;
    }

    void addSectionsTo(Set<String> names) {
        boolean[] added = new boolean[sections.size()];
        for (GlobalValue global : globals) {
            String section = sectionOf(global);
            if (section.isEmpty() || global.isUndefined() || added[(int) global.section() - 1]) {
                continue;
            }
            added[(int) global.section() - 1] = true;
            if (!section.equals(ModuleSymbols.METADATA_SECTION)) {
                names.add(section);
            }
        }
        if (hasAssembly()) {
            names.addAll(AssemblySections.in(assembly.toString(), triple.format() == Triple.ObjectFormat.MACH_O));
        }
    }

    DataLayout dataLayout() {
        if (dataLayout == null) {
            dataLayout = new DataLayout(dataLayoutText.isEmpty() ? triple.usualDataLayout() : dataLayoutText, block);
        }
        return dataLayout;
    }

    Types types() {
        if (types == null) {
            types = new Types(this);
        }
        return types;
    }

    ParameterAttributes parameterAttributes() {
        if (parameterAttributes == null) {
            parameterAttributes = new ParameterAttributes(this);
        }
        return parameterAttributes;
    }

    Constants constants() {
        if (constants == null) {
            constants = new Constants(this);
        }
        return constants;
    }

    /** The entry that a record refers to. */
    <T> T at(List<T> table, long index, String what) {
        if (index < 0 || index >= table.size()) {
            throw error("the module refers to " + what + " " + Long.toUnsignedString(index) + ", and has only "
                    + table.size());
        }
        return table.get((int) index);
    }

    BitcodeException error(String cause) {
        return block.error(cause);
    }
}
