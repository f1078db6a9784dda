package dev.tenon.lto;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The top level of a file: its modules, each followed sooner or later by its string table, and a symbol table. */
final class BitcodeFile {
    private static final long RAW_MAGIC = 0xdec04342L;
    private static final long WRAPPER_MAGIC = 0x0b17c0deL;
    private static final int TOP_LEVEL_ID_WIDTH = 2;
    // Archivers pad their members, and no block is this small.
    private static final int MAX_PADDING_BITS = 64;

    private static final int IDENTIFICATION_CODE_EPOCH = 2;
    private static final int BLOB_CODE = 1;

    private final Budget budget;
    private final List<IrModule> modules = new ArrayList<>();
    private final List<Block> awaitingStrings = new ArrayList<>();

    private @Nullable Bytes symbolTable;
    private @Nullable StringTable symbolTableStrings;

    BitcodeFile(Bytes file, Budget budget) {
        this.budget = budget;
        Bits bits = Bits.of(bitstreamOf(file));
        bits.seek(32);
        while (bits.remaining() > MAX_PADDING_BITS) {
            if (bits.fixed(TOP_LEVEL_ID_WIDTH) != BlockReader.ENTER_SUBBLOCK) {
                throw bits.error("expected a block");
            }
            read(bits.block());
        }
        if (!awaitingStrings.isEmpty()) {
            throw bits.error("no string table follows the module: the file is cut short, or older than LLVM 5");
        }
        if (modules.isEmpty()) {
            throw bits.error("the bitcode has no module");
        }
    }

    static boolean hasMagic(Bytes file) {
        return file.size() >= 4 && (file.u32(0) == RAW_MAGIC || file.u32(0) == WRAPPER_MAGIC);
    }

    private static Bytes bitstreamOf(Bytes file) {
        Bytes stream = hasMagic(file) ? file : EmbeddedBitcode.in(file);
        if (stream.u32(0) == WRAPPER_MAGIC) {
            stream = stream.slice(stream.u32(8), stream.u32(12), "the wrapped bitcode");
        }
        if (stream.u32(0) != RAW_MAGIC) {
            throw stream.error(0, "expected bitcode's magic number, found 0x" + Long.toHexString(stream.u32(0)));
        }
        return stream;
    }

    private void read(Block block) {
        switch (block.id()) {
            case Block.IDENTIFICATION -> checkEpoch(new BlockReader(block));
            case Block.MODULE -> awaitingStrings.add(block);
            case Block.STRTAB -> readModules(new StringTable(blobOf(block, "the string table"), budget));
            case Block.SYMTAB -> {
                if (symbolTable == null) {
                    symbolTable = blobOf(block, "the symbol table");
                }
            }
            default -> {}
        }
    }

    private void checkEpoch(BlockReader records) {
        while (records.nextRecord()) {
            if (records.code() == IDENTIFICATION_CODE_EPOCH && records.operand(0) != 0) {
                throw records.error("the format's epoch is " + records.operand(0) + ", and only 0 is known");
            }
        }
    }

    private void readModules(StringTable strings) {
        for (Block block : awaitingStrings) {
            budget.spend(Budget.MODULE);
            modules.add(new IrModule(block, strings, budget));
        }
        awaitingStrings.clear();
        if (symbolTable != null && symbolTableStrings == null) {
            symbolTableStrings = strings;
        }
    }

    private static Bytes blobOf(Block block, String name) {
        BlockReader records = new BlockReader(block);
        while (records.nextRecord()) {
            if (records.code() == BLOB_CODE) {
                return records.blob(name);
            }
        }
        throw block.error("the block of " + name + " is empty");
    }

    List<IrModule> modules() {
        return modules;
    }

    /** The symbols that the producer listed, or null if it left no table that can be used. */
    @Nullable
    List<BitcodeSymbol> listedSymbols() {
        if (symbolTable == null
                || symbolTableStrings == null
                || !SymbolTableBlob.describes(symbolTable, modules.size())) {
            return null;
        }
        return new SymbolTableBlob(symbolTable, symbolTableStrings).symbols();
    }
}
