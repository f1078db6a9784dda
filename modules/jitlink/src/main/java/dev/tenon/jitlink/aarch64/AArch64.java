package dev.tenon.jitlink.aarch64;

import dev.tenon.jitlink.machine.FarField;
import dev.tenon.jitlink.machine.IndirectStubs;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.machine.Plt;
import dev.tenon.jitlink.memory.SyntheticSections;
import java.lang.foreign.FunctionDescriptor;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;

/** AArch64, little-endian and with 64-bit pointers. */
public final class AArch64 implements Machine {
    public static final Machine MACHINE = new AArch64();

    private static final int FRAME_POINTER = 29;
    /** A switch adds its table's entry to the base, and jumps, within this many instructions. */
    private static final int SWITCH_LENGTH = 4;

    private AArch64() {}

    @Override
    public String name() {
        return "AArch64";
    }

    @Override
    public boolean isTargetOf(String triple) {
        return (triple + "-").startsWith("aarch64-") || (triple + "-").startsWith("arm64-");
    }

    @Override
    public long callReach() {
        return 1L << 27;
    }

    @Override
    public Plt newPlt(SyntheticSections synthetic) {
        return new ArmPlt(synthetic);
    }

    @Override
    public IndirectStubs indirectStubs() {
        return new ArmIndirectStubs();
    }

    @Override
    public int prologueSize() {
        return 4;
    }

    @Override
    public int epilogueSize() {
        return 8;
    }

    @Override
    public void wrapAsFunction(ByteBuffer code, int start, int end) {
        code.putInt(start - prologueSize(), Encodings.push(FRAME_POINTER, Encodings.LINK));
        code.putInt(end, Encodings.pop(FRAME_POINTER, Encodings.LINK)).putInt(end + Integer.BYTES, Encodings.RET);
    }

    /** Branches have types of their own. */
    @Override
    public boolean isBranch(ByteBuffer code, int start, int field) {
        return true;
    }

    @Override
    public List<Integer> callsAfterLoad(ByteBuffer code, int load, int end) {
        return RegisterCalls.after(code, load, end);
    }

    @Override
    public boolean hasSectionAnchors() {
        return true;
    }

    /** Only {@code adr} forms an address with no relocation. */
    @Override
    public boolean takesOwnAddress(ByteBuffer code, int start, int size, BitSet relocated) {
        for (int at = 0; at <= size - Integer.BYTES; at += Integer.BYTES) {
            boolean adr = (code.getInt(start + at) & 0x9f000000) == 0x10000000 && !relocated.get(at);
            if (adr && !isBaseOfSwitch(code, start + at, start + size)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isBaseOfSwitch(ByteBuffer code, int adr, int end) {
        int base = code.getInt(adr) & 31;
        int last = Math.min(adr + SWITCH_LENGTH * Integer.BYTES, end - 2 * Integer.BYTES);
        for (int at = adr + Integer.BYTES; at <= last; at += Integer.BYTES) {
            int instruction = code.getInt(at);
            if (instruction >>> 24 == 0x8b // add
                    && (instruction >> 5 & 31) == base
                    && code.getInt(at + Integer.BYTES) == Encodings.br(instruction & 31)) {
                return true;
            }
        }
        return false;
    }

    /** No instruction has a field of 32 bits. {@link ArmPatcher} sees to those that there are. */
    @Override
    public List<FarField> rewriteFar(
            ByteBuffer original,
            ByteBuffer relocated,
            long address,
            List<FarField> fields,
            SyntheticSections synthetic) {
        return fields;
    }

    @Override
    public boolean looksLikeBranch(byte before, long addend) {
        return false;
    }

    @Override
    public Insertion firstOnStack(FunctionDescriptor descriptor, long[] words) {
        return ArgumentRegisters.firstOnStack(descriptor, words);
    }
}
