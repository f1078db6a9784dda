package dev.tenon.platform.elf.executable;

import static dev.tenon.platform.elf.executable.ElfFile.PF_R;
import static dev.tenon.platform.elf.executable.ElfFile.PF_W;
import static dev.tenon.platform.elf.executable.ElfFile.PF_X;

import dev.tenon.core.link.Caller;
import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.ElfObject;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/** Adds the tables that the system's loader and other tools read to a program that has been relocated, and writes it. */
final class ExecutableWriter {
    private static final long DT_NEEDED = 1;
    private static final long DT_STRTAB = 5;
    private static final long DT_SYMTAB = 6;
    private static final long DT_RELA = 7;
    private static final long DT_RELASZ = 8;
    private static final long DT_RELAENT = 9;
    private static final long DT_STRSZ = 10;
    private static final long DT_SYMENT = 11;
    private static final long DT_RPATH = 15;
    private static final long DT_DEBUG = 21;
    private static final long DT_INIT_ARRAY = 25;
    private static final long DT_FINI_ARRAY = 26;
    private static final long DT_INIT_ARRAYSZ = 27;
    private static final long DT_FINI_ARRAYSZ = 28;
    private static final long DT_PREINIT_ARRAY = 32;
    private static final long DT_PREINIT_ARRAYSZ = 33;
    private static final long DT_GNU_HASH = 0x6ffffef5;
    private static final long DT_VERSYM = 0x6ffffff0;
    private static final long DT_VERNEED = 0x6ffffffe;
    private static final long DT_VERNEEDNUM = 0x6fffffff;

    private final ProgramImage image;
    private final ImageMemory memory;
    private final List<PartLink> links;
    private final PartLink program;
    private final DynamicSymbols symbols = new DynamicSymbols();
    private final ElfFile file;
    private final ByteBuffer dynamic;

    /** The tables that are only read lie in a segment after the zero-fill, where their size is in nobody's way. */
    private final Map<Section, ByteBuffer> tables = new EnumMap<>(Section.class);

    private final Map<Section, Long> addresses = new EnumMap<>(Section.class);

    ExecutableWriter(ProgramImage image) {
        this.image = image;
        memory = image.memory;
        links = image.links();
        program = links.getFirst();
        file = new ElfFile(memory.abi, memory.base, image.runtime.loader());
        dynamic = image.dynamic().bytes();
    }

    void write(long main, Path path) {
        Exports exports = new Exports(image);
        ByteBuffer record = memory.at(image.addressInStart("__tenon_program"));
        record.putLong(image.relocations.callable(program, main));
        Map<String, Long> definedOnLine = exports.definedOnLine();
        file.load(PF_R | PF_X, memory.codeStart, memory.codeEnd, memory.codeEnd);
        ImageBlock code = memory.blocks.getFirst();
        try {
            file.put(code.address(), code.bytes());
            writeEarly(path);
            addAllButCode(record, exports, definedOnLine);
            writeEarly(path);
            for (Map.Entry<String, DebugSections.Output> section :
                    new DebugSections(program, memory.buffers).outputs.entrySet()) {
                file.append(section.getKey(), section.getValue().pieces);
            }
            file.write(image.addressInStart("_start"), path);
        } finally {
            file.awaitWriting();
        }
    }

    private void writeEarly(Path path) {
        if (program.isLarge()) {
            file.startWriting(path);
        }
    }

    private void addAllButCode(ByteBuffer record, Exports exports, Map<String, Long> definedOnLine) {
        boolean reportsCrashes = exports.reportsCrashes();
        image.relocations.takeSyntheticWords();
        addStartArrays(record, reportsCrashes);
        exports.addTo(symbols, definedOnLine, reportsCrashes);
        int runPath = addRunPath();

        List<ObjectSymbols> owners = new ArrayList<>();
        for (PartLink link : links) {
            owners.addAll(SymbolTables.read(link, !image.runtime.owns(link.library.owner)));
        }
        owners.add(symbols.own);
        SymbolTables all = new SymbolTables(owners);
        symbols.build(all);
        ImageBlock units = unitsOf(owners);
        addSegments();
        addTables(all);
        addTags(all, runPath);
        record.putLong(addressOf(Section.SYMBOLS)).putLong(all.count).putLong(addressOf(Section.STRINGS));
        record.putLong(units.address()).putLong(owners.size() - 1);
        for (ImageBlock block : memory.blocks.subList(1, memory.blocks.size())) {
            file.put(block.address(), block.bytes());
        }
    }

    /** The record is the {@code struct program} of start.h, which is filled in from its start to its end. */
    private void addStartArrays(ByteBuffer record, boolean reportsCrashes) {
        StartArrays arrays = new StartArrays(image);
        if (reportsCrashes) {
            arrays.early.addFirst(image.addressInStart("__tenon_prepare_process"));
        }
        ImageBlock early = StartArrays.place(arrays.early, memory);
        ImageBlock constructors = StartArrays.place(arrays.constructors, memory);
        ImageBlock destructors = StartArrays.place(arrays.destructors, memory);
        tag(DT_PREINIT_ARRAY, early.address()).tag(DT_PREINIT_ARRAYSZ, early.size());
        tag(DT_INIT_ARRAY, constructors.address()).tag(DT_INIT_ARRAYSZ, constructors.size());
        tag(DT_FINI_ARRAY, destructors.address()).tag(DT_FINI_ARRAYSZ, destructors.size());
        record.putLong(constructors.address()).putLong(arrays.constructors.size());
    }

    /** Returns its place among the linker's names, or -1. */
    private int addRunPath() {
        StringJoiner folders = new StringJoiner(":");
        for (Path folder : image.parts.getFirst().part().settings().runPath()) {
            folders.add(Caller.current().resolve(folder).toAbsolutePath().toString());
        }
        return folders.length() == 0 ? -1 : symbols.own.addName(folders.toString());
    }

    /** A {@code struct unit} for each object: its code, and its name, or 0 for Tenon's own. */
    private ImageBlock unitsOf(List<ObjectSymbols> owners) {
        ImageBlock units = memory.allocate(Pool.CONSTANTS, 3L * Long.BYTES * (owners.size() - 1), Long.BYTES);
        long[] words = new long[3 * (owners.size() - 1)];
        int unit = 0;
        for (PartLink link : links) {
            boolean isOwn = image.runtime.isStart(link.library.owner);
            for (PlacedObject placed : link.objects) {
                words[3 * unit] = link.memory.start(placed.slice, Layout.CODE);
                words[3 * unit + 1] = link.memory.length(placed.slice, Layout.CODE);
                words[3 * unit + 2] = isOwn ? 0 : owners.get(unit).namesAt;
                unit++;
            }
        }
        units.bytes().asLongBuffer().put(words);
        return units;
    }

    /** The loader writes to the constants, and then protects them. */
    private void addSegments() {
        ImageBlock tags = image.dynamic();
        ThreadLocalSegment threadLocals = memory.threadLocals;
        ImageBlock initial = memory.allocate(Pool.CONSTANTS, threadLocals.initial.length, threadLocals.alignment);
        initial.bytes().put(threadLocals.initial);
        ImageBlock frameTable = memory.allocate(Pool.CONSTANTS, memory.frames.size(), Integer.BYTES);
        long frames = program.memory.start(Layout.CONSTANTS) + program.placer.framesStart;
        long framesEnd = program.memory.end(Layout.CONSTANTS);
        memory.frames.writeTo(frameTable, framesEnd - Integer.BYTES); // The zero that ends them: the table has all.
        long protectedEnd = Alignment.roundUp(memory.constantsEnd, memory.abi.pageSize());
        long protectedSize = protectedEnd - memory.constantsStart;

        file.load(PF_R | PF_W, memory.constantsStart, protectedEnd, protectedEnd);
        file.load(PF_R | PF_W, memory.dataStart, memory.storedDataEnd(), memory.zerosEnd);
        file.mark(ElfFile.PT_DYNAMIC, PF_R | PF_W, tags.address(), tags.size(), tags.size(), Long.BYTES);
        if (threadLocals.size > 0) {
            file.mark(
                    ElfFile.PT_TLS, PF_R, initial.address(), initial.size(), threadLocals.size, threadLocals.alignment);
        }
        file.mark(
                ElfFile.PT_GNU_EH_FRAME,
                PF_R,
                frameTable.address(),
                frameTable.size(),
                frameTable.size(),
                Integer.BYTES);
        file.mark(ElfFile.PT_GNU_STACK, PF_R | PF_W | (needsExecutableStack() ? PF_X : 0), 0, 0, 0, 16);
        file.mark(ElfFile.PT_GNU_RELRO, PF_R, memory.constantsStart, protectedSize, protectedSize, 1);

        file.section(Section.TEXT, memory.codeStart, memory.codeEnd, 0);
        file.section(Section.CONSTANTS, memory.constantsStart, frames, 0);
        file.section(Section.FRAMES, frames, framesEnd, 0);
        file.section(Section.GOT, framesEnd, tags.address(), 0);
        file.section(Section.DYNAMIC, tags.address(), tags.end(), 0);
        file.section(Section.THREAD_LOCALS, initial.address(), initial.end(), 0);
        file.section(Section.FRAME_TABLE, frameTable.address(), frameTable.end(), 0);
        file.section(Section.DATA, memory.dataStart, memory.storedDataEnd(), 0);
        file.section(Section.ZEROS, memory.storedDataEnd(), memory.zerosEnd, 0);
    }

    private boolean needsExecutableStack() {
        for (PlacedObject placed : program.objects) {
            if (((ElfObject) placed.object).needsExecutableStack()) {
                return true;
            }
        }
        return false;
    }

    private void addTables(SymbolTables all) {
        tables.put(Section.HASH, symbols.hashTable);
        tables.put(Section.DYNAMIC_SYMBOLS, symbols.symbols);
        tables.put(Section.VERSIONS, symbols.versions);
        tables.put(Section.NEEDED_VERSIONS, symbols.neededVersions());
        tables.put(Section.RELOCATIONS, image.relocations.table(symbols));
        tables.put(Section.STRINGS, all.names(memory.buffers));
        tables.put(Section.SYMBOLS, all.symbols(memory.buffers));
        long start = Alignment.roundUp(memory.zerosEnd, memory.abi.pageSize());
        long end = start;
        for (Section section : tables.keySet()) {
            addresses.put(section, Alignment.roundUp(end, Long.BYTES));
            end = addressOf(section) + sizeOf(section);
        }
        file.load(PF_R, start, end, end);
        for (Map.Entry<Section, ByteBuffer> table : tables.entrySet()) {
            Section section = table.getKey();
            file.put(addressOf(section), table.getValue());
            int info = section == Section.SYMBOLS
                    ? all.firstGlobal
                    : section == Section.NEEDED_VERSIONS
                            ? symbols.librariesWithVersions()
                            : section == Section.DYNAMIC_SYMBOLS ? 1 : 0;
            file.section(section, addressOf(section), addressOf(section) + sizeOf(section), info);
        }
    }

    private long addressOf(Section table) {
        return Objects.requireNonNull(addresses.get(table));
    }

    private long sizeOf(Section table) {
        return Objects.requireNonNull(tables.get(table)).limit();
    }

    private void addTags(SymbolTables all, int runPath) {
        for (int name : symbols.libraryNames()) {
            tag(DT_NEEDED, name);
        }
        if (runPath >= 0) {
            tag(DT_RPATH, symbols.own.namesAt + runPath); // Unlike DT_RUNPATH, it also serves the libraries' own needs.
        }
        tag(DT_GNU_HASH, addressOf(Section.HASH));
        tag(DT_STRTAB, addressOf(Section.STRINGS)).tag(DT_STRSZ, all.namesSize);
        tag(DT_SYMTAB, addressOf(Section.DYNAMIC_SYMBOLS)).tag(DT_SYMENT, Section.DYNAMIC_SYMBOLS.entrySize);
        tag(DT_RELA, addressOf(Section.RELOCATIONS))
                .tag(DT_RELASZ, sizeOf(Section.RELOCATIONS))
                .tag(DT_RELAENT, Elf.RELA_SIZE);
        tag(DT_VERSYM, addressOf(Section.VERSIONS));
        tag(DT_VERNEED, addressOf(Section.NEEDED_VERSIONS)).tag(DT_VERNEEDNUM, symbols.librariesWithVersions());
        tag(DT_DEBUG, 0);
    }

    @SuppressWarnings("CanIgnoreReturnValueSuggester")
    private ExecutableWriter tag(long tag, long value) {
        dynamic.putLong(tag).putLong(value);
        return this;
    }
}
