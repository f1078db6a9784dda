package dev.tenon.tests.relocate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.Origin;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.RuntimeSymbols;
import dev.tenon.host.StartPolicy;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.layout.LinkContext;
import dev.tenon.jitlink.layout.LinkedPart;
import dev.tenon.jitlink.link.Linkage;
import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.RestartLayout;
import dev.tenon.platform.coff.link.AdaptedLinkage;
import dev.tenon.platform.coff.link.CoffLibrary;
import dev.tenon.platform.coff.link.ThreadLocalRegion;
import dev.tenon.platform.coff.read.CoffFormat;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.elf.link.ElfLinkage;
import dev.tenon.platform.elf.read.ElfFormat;
import dev.tenon.platform.macho.link.LocalTypes;
import dev.tenon.platform.macho.link.MachOLinkage;
import dev.tenon.platform.macho.read.MachOFormat;
import dev.tenon.platform.macho.read.MachOObject;
import dev.tenon.tests.support.Workshop;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Assembles one object and links it into a {@link HeapTarget}, with no session and no host. */
abstract class RelocatorFixture {
    /** Where code goes unless a test says otherwise. */
    static final long BASE = 0x7000_0000_0000L;

    /** The addresses of the names {@code nearby} and {@code distant}, as seen from there. */
    static final long NEARBY = BASE + 0x200_0000;

    static final long DISTANT = 0x1234_5678_9ab0L;

    private static final Pattern DUMP_LINE = Pattern.compile("(?m)^ (\\p{XDigit}+) ([0-9a-f ]{35})");

    final Map<String, Long> imports = new HashMap<>(Map.of("nearby", NEARBY, "distant", DISTANT));
    HeapTarget target = new HeapTarget(BASE);
    Workshop shop;
    LoneUnit unit;
    LinkContext context;

    @BeforeEach
    final void openWorkshop(@TempDir Path folder) {
        shop = new Workshop(folder);
    }

    final Path assemble(String triple, String source) {
        shop.write("test.s", source);
        run("llvm-mc-22 -filetype=obj -triple=" + triple + " test.s -o test.o");
        return shop.path("test.o");
    }

    final String run(String command) {
        return shop.run(Map.of(), List.of(command.split(" ", -1))).output();
    }

    static ObjectFile read(Path file) {
        Input input = Input.read(file);
        for (InputFormat format : List.of(new ElfFormat(), new MachOFormat(), new CoffFormat())) {
            if (format.recognizes(input.head())) {
                Contents contents = format.read(input);
                return contents instanceof MachOObject object ? object.forLink(false) : (ObjectFile) contents;
            }
        }
        throw new AssertionError(file + " is no object");
    }

    /** Takes the steps of {@code BatchLinker}. */
    final void link(Path file) {
        ObjectFile object = read(file);
        unit = new LoneUnit(object, imports);
        context = new LinkContext(target, object.machine(), new NoRuntime(), StartPolicy.EMBEDDED);
        LibraryState library = new LibraryState(unit.library());
        while (true) {
            Linkage linkage = switch (object) {
                case MachOObject _ -> new MachOLinkage(context, unit, library, false, new LocalTypes());
                case CoffObject _ ->
                    new AdaptedLinkage(context, unit, library, new CoffLibrary(), false, new NoThreadLocals());
                default -> new ElfLinkage(context, unit, library, false);
            };
            try {
                LinkErrors errors = new LinkErrors(unit);
                linkage.layOut();
                linkage.survey();
                linkage.placeThreadLocals(errors);
                linkage.copyAndRelocate(errors);
                errors.throwIfAny();
                linkage.complete();
                return;
            } catch (RestartLayout _) {
                linkage.abandon();
            } catch (LinkException | OutOfMemoryError e) {
                linkage.abandon();
                throw e;
            }
        }
    }

    /** Links an object at the addresses that lld has given its code, constants and data, and compares every byte. */
    final void assertLinksLike(String lldOutput, long imageBase, Path object, String... sections) {
        target = new HeapTarget(imageBase);
        Map<Long, String> expected = new LinkedHashMap<>();
        List<Pool> pools = List.of(Pool.CODE, Pool.CONSTANTS, Pool.DATA);
        for (int i = 0; i < sections.length; i++) {
            Matcher line = DUMP_LINE.matcher(run("llvm-objdump-22 -s -j " + sections[i] + " " + lldOutput));
            assertThat(line.find()).as(sections[i]).isTrue();
            long address = Long.parseLong(line.group(1), 16);
            target.place(pools.get(i), address);
            do {
                expected.merge(address, line.group(2).replace(" ", ""), String::concat);
            } while (line.find());
        }
        link(object);
        expected.forEach((address, bytes) -> assertThat(hex(address, bytes.length() / 2))
                .as("the section at %#x", address)
                .isEqualTo(bytes));
    }

    /** Also checks that the failed link has given its memory back. */
    final void assertRefused(Path object, Problem.Kind kind, String... words) {
        assertThatThrownBy(() -> link(object)).isInstanceOfSatisfying(LinkException.class, e -> {
            assertThat(e.problems()).extracting(Problem::kind).containsExactly(kind);
            assertThat(e).hasMessageContainingAll(words);
        });
        assertThat(target.allocated).isZero();
    }

    final long addressOf(String name) {
        return unit.addressOf(LoneUnit.entryOf(unit.definitions(), name));
    }

    final String hex(long address, int size) {
        return HexFormat.of().formatHex(target.read(address, size));
    }

    final int intAt(long address) {
        return ByteBuffer.wrap(target.read(address, Integer.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt();
    }

    final long longAt(long address) {
        return ByteBuffer.wrap(target.read(address, Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
    }

    /** Where an x86 displacement leads, if it ends its instruction. */
    final long displaced(long field) {
        return field + Integer.BYTES + intAt(field);
    }

    /** Where an x86 PLT stub jumps to. */
    final long throughX86Stub(long stub) {
        assertThat(hex(stub, 2)).as("jmp *entry(%rip)").isEqualTo("ff25");
        return longAt(displaced(stub + 2));
    }

    /** Where an AArch64 {@code b} or {@code bl} goes. */
    final long branched(long instruction) {
        assertThat(intAt(instruction) >> 26 & 0x1f).as("b or bl").isEqualTo(5);
        int distance = intAt(instruction) << 6 >> 4;
        return instruction + distance;
    }

    /** The address that an {@code adrp} forms with the next instruction, whose offset is scaled by this many bits. */
    final long paged(long adrp, int scale) {
        int instruction = intAt(adrp);
        assertThat(instruction & 0x9f000000).as("adrp").isEqualTo(0x90000000);
        long pages = (long) (instruction << 8 >> 13) << 2 | (instruction >> 29 & 3);
        return (adrp & -4096) + (pages << 12) + ((long) (intAt(adrp + 4) >> 10 & 0xfff) << scale);
    }

    /** Where an AArch64 PLT stub jumps to. */
    final long throughArmStub(long stub) {
        assertThat(hex(stub + 8, 8)).as("ldr x16, [x16]; br x16").isEqualTo("100240f900021fd6");
        return longAt(paged(stub, 0));
    }

    /** The constant that a thunk gives a register in place of the AArch64 instruction at this address. */
    final long loadedByThunk(long instruction, int register) {
        long thunk = branched(instruction);
        assertThat(intAt(thunk)).as("ldr register, .+8").isEqualTo(0x58000040 | register);
        assertThat(branched(thunk + 4)).isEqualTo(instruction + 4);
        return longAt(thunk + 8);
    }

    private static final class NoRuntime implements RuntimeSymbols {
        @Override
        public Supply find(String name, RuntimeUse use, boolean weak) {
            return null;
        }

        @Override
        public boolean mayUse(String name) {
            return false;
        }

        @Override
        public boolean owns(Library library) {
            return true; // So that no constructor needs the guard.
        }
    }

    private static final class NoThreadLocals implements ThreadLocalRegion {
        @Override
        public void reserve(LinkedPart part, int units, long address, long size, long alignment, Origin origin) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Long offsetOf(long address) {
            return null;
        }

        @Override
        public void noteWritten(LinkedPart part) {}

        @Override
        public void remove(LinkedPart part) {}

        @Override
        public Runnable startTask(String function, long... arguments) {
            throw new UnsupportedOperationException();
        }
    }
}
