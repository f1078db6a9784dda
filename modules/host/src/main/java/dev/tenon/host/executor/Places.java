package dev.tenon.host.executor;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SequenceLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a function's arguments and its result travel, by the System V ABI for x86-64 or by AAPCS64. */
final class Places {
    /** The general registers of a {@code struct registers}. The last is AArch64's x8. */
    static final int GENERALS = 9;

    static final int VECTORS = 8;

    private static final int LARGEST_IN_REGISTERS = 16;

    enum Kind {
        GENERAL,
        VECTOR,
        STACK
    }

    /** Some bytes of a value, in a register or a word of the stack. */
    record Piece(Kind kind, int index, long offset, int size) {}

    /** If it goes by address, its one piece is the address of a copy, or of the room for a result. */
    record Value(MemoryLayout layout, List<Piece> pieces, boolean byAddress) {}

    final List<Value> arguments = new ArrayList<>();

    /** Its pieces count among the registers for results, unless it goes by address. */
    final @Nullable Value result;

    /** How many of each the arguments take. */
    int generals;

    int vectors;
    int stackWords;

    private final boolean aarch64 = Posix.isAArch64();
    private int nextGeneral;

    Places(FunctionDescriptor descriptor) {
        MemoryLayout returned = descriptor.returnLayout().orElse(null);
        result = returned == null ? null : placeResult(returned);
        for (MemoryLayout argument : descriptor.argumentLayouts()) {
            arguments.add(place(argument));
        }
        generals = Math.max(generals, nextGeneral);
    }

    private Value placeResult(MemoryLayout layout) {
        List<Piece> pieces = inRegisters(layout, 0, 0);
        if (pieces != null) {
            return new Value(layout, pieces, false);
        }
        generals = aarch64 ? GENERALS : 1;
        int register = aarch64 ? GENERALS - 1 : nextGeneral++;
        return new Value(layout, List.of(new Piece(Kind.GENERAL, register, 0, Long.BYTES)), true);
    }

    private Value place(MemoryLayout layout) {
        List<Piece> pieces = inRegisters(layout, nextGeneral, vectors);
        if (pieces == null && aarch64) {
            return new Value(layout, place(ValueLayout.JAVA_LONG).pieces, true);
        } else if (pieces != null) {
            int generalsAfter = nextGeneral + count(pieces, Kind.GENERAL);
            int vectorsAfter = vectors + count(pieces, Kind.VECTOR);
            int mostGenerals = aarch64 ? GENERALS - 1 : 6;
            boolean fits = generalsAfter <= mostGenerals && vectorsAfter <= VECTORS;
            // On AArch64 no later argument gets the registers that were too few.
            if (fits || aarch64) {
                nextGeneral = Math.min(generalsAfter, mostGenerals);
                vectors = Math.min(vectorsAfter, VECTORS);
            }
            if (fits) {
                return new Value(layout, pieces, false);
            }
        }
        if (layout.byteSize() > (long) (Channel.WORDS - 1 - GENERALS - VECTORS - stackWords) * Long.BYTES) {
            throw new IllegalArgumentException("the arguments are too large for an isolated call: " + layout);
        }
        List<Piece> words = new ArrayList<>();
        for (long offset = 0; offset < layout.byteSize(); offset += Long.BYTES) {
            words.add(new Piece(Kind.STACK, stackWords++, offset, sizeAt(layout, offset)));
        }
        return new Value(layout, words, false);
    }

    private static int count(List<Piece> pieces, Kind kind) {
        int count = 0;
        for (Piece piece : pieces) {
            count += piece.kind == kind ? 1 : 0;
        }
        return count;
    }

    private static int sizeAt(MemoryLayout layout, long offset) {
        return (int) Math.min(Long.BYTES, layout.byteSize() - offset);
    }

    /** The registers that a value would take from these on; null if it never goes in registers. */
    private @Nullable List<Piece> inRegisters(MemoryLayout layout, int firstGeneral, int firstVector) {
        if (!(layout instanceof ValueLayout || layout instanceof GroupLayout)) {
            throw new IllegalArgumentException("Unsupported layout: " + layout);
        } else if (layout.byteSize() > 4 * Double.BYTES) {
            return null;
        }
        List<Piece> fields = new ArrayList<>();
        addFields(layout, 0, fields);
        List<Piece> pieces = new ArrayList<>();
        int member = aarch64 ? homogeneousSize(fields) : 0;
        if (member != 0 && layout.byteSize() <= 4L * member) {
            for (int i = 0; i < layout.byteSize() / member; i++) {
                pieces.add(new Piece(Kind.VECTOR, firstVector + i, (long) i * member, member));
            }
            return pieces;
        } else if (layout.byteSize() > LARGEST_IN_REGISTERS) {
            return null;
        }
        int general = firstGeneral;
        int vector = firstVector;
        for (long offset = 0; offset < layout.byteSize(); offset += Long.BYTES) {
            boolean isGeneral = aarch64;
            for (Piece field : fields) {
                isGeneral |= field.kind == Kind.GENERAL && field.offset / Long.BYTES == offset / Long.BYTES;
            }
            pieces.add(new Piece(
                    isGeneral ? Kind.GENERAL : Kind.VECTOR,
                    isGeneral ? general++ : vector++,
                    offset,
                    sizeAt(layout, offset)));
        }
        return pieces;
    }

    /** The size of each field if all are floating-point numbers of one size, and otherwise 0. */
    private static int homogeneousSize(List<Piece> fields) {
        for (Piece field : fields) {
            if (field.kind != Kind.VECTOR || field.size != fields.getFirst().size) {
                return 0;
            }
        }
        return fields.isEmpty() ? 0 : fields.getFirst().size;
    }

    private static void addFields(MemoryLayout layout, long offset, List<Piece> fields) {
        if (layout instanceof ValueLayout value) {
            if (value.order() != ByteOrder.nativeOrder() || offset % value.byteSize() != 0) {
                throw new IllegalArgumentException("Unsupported layout: " + layout);
            }
            boolean floats = value.carrier() == float.class || value.carrier() == double.class;
            fields.add(new Piece(floats ? Kind.VECTOR : Kind.GENERAL, 0, offset, (int) value.byteSize()));
        } else if (layout instanceof SequenceLayout array) {
            for (long at = 0; at < array.byteSize(); at += array.elementLayout().byteSize()) {
                addFields(array.elementLayout(), offset + at, fields);
            }
        } else if (layout instanceof GroupLayout group) {
            long at = offset;
            for (MemoryLayout member : group.memberLayouts()) {
                addFields(member, at, fields);
                at += group instanceof StructLayout ? member.byteSize() : 0;
            }
        }
    }
}
