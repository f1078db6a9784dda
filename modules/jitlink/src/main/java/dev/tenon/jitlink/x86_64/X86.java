package dev.tenon.jitlink.x86_64;

import dev.tenon.jitlink.machine.Encodings;
import dev.tenon.jitlink.machine.FarField;
import dev.tenon.jitlink.machine.IndirectStubs;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.machine.Plt;
import dev.tenon.jitlink.memory.SyntheticSections;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;

/** x86-64. */
public final class X86 implements Machine {
    public static final Machine MACHINE = new X86();

    private X86() {}

    @Override
    public String name() {
        return "x86-64";
    }

    @Override
    public boolean isTargetOf(String triple) {
        return triple.startsWith("x86_64") || triple.startsWith("amd64");
    }

    @Override
    public long callReach() {
        return 1L << 31;
    }

    @Override
    public Plt newPlt(SyntheticSections synthetic) {
        return new X86Plt(synthetic);
    }

    @Override
    public IndirectStubs indirectStubs() {
        return new X86IndirectStubs();
    }

    @Override
    public int prologueSize() {
        return 4;
    }

    @Override
    public int epilogueSize() {
        return 5;
    }

    @Override
    public void wrapAsFunction(ByteBuffer code, int start, int end) {
        code.put(start - prologueSize(), HexFormat.of().parseHex("4883ec08")); // sub $8,%rsp
        code.put(end, HexFormat.of().parseHex("4883c408c3")); // add $8,%rsp; ret
    }

    @Override
    public boolean isBranch(ByteBuffer code, int start, int field) {
        return CodePointers.isBranch(code, start, field);
    }

    @Override
    public Encodings encodings() {
        return X86Encodings.INSTANCE;
    }

    @Override
    public boolean takesOwnAddress(ByteBuffer code, int start, int size, BitSet relocated) {
        return CodePointers.takesOwnAddress(code, start, size, relocated);
    }

    @Override
    public List<FarField> rewriteFar(
            ByteBuffer original,
            ByteBuffer relocated,
            long address,
            List<FarField> fields,
            SyntheticSections synthetic) {
        return FarReferences.rewrite(original, relocated, address, fields, synthetic);
    }

    @Override
    public boolean looksLikeBranch(byte before, long addend) {
        return addend == -Integer.BYTES && (before == (byte) 0xe8 || before == (byte) 0xe9);
    }

    /** System V passes a structure of more than two words on the stack, and gives it no register. */
    @Override
    public Insertion firstOnStack(FunctionDescriptor descriptor, long[] words) {
        MemoryLayout all = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(words.length, ValueLayout.JAVA_LONG));
        return new Insertion(0, List.of(all), List.of(MemorySegment.ofArray(words)));
    }
}
