package dev.tenon.platform.coff.link;

import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.memory.SyntheticSections.Chunk;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** The small pieces of code between System V and Win64. */
public final class Win64Stubs {
    public static final int UPCALL_SIZE = 24;

    private Win64Stubs() {}

    private static ByteBuffer put(ByteBuffer code, String hex) {
        return code.put(HexFormat.of().parseHex(hex));
    }

    private static void putDistance(Chunk stub, String opcode, long target) {
        ByteBuffer code = put(stub.bytes(), opcode);
        code.putInt(Math.toIntExact(target - (stub.address() + code.position() + Integer.BYTES)));
    }

    /** A System V function that calls the Win64 function in a slot, if there is one, and may store its int. */
    static long callerOf(PartLink link, long slot, long result) {
        Chunk stub = link.synthetic.code(32);
        putDistance(stub, "4883ec28488b05", slot); // sub $40,%rsp; mov slot(%rip),%rax
        put(stub.bytes(), "4885c07402ffd0"); // test %rax,%rax; jz 1f; call *%rax; 1:
        if (result != 0) {
            putDistance(stub, "8905", result); // mov %eax,result(%rip)
        }
        put(stub.bytes(), "4883c428c3"); // add $40,%rsp; ret
        return stub.address();
    }

    /** The same for a Win64 caller and no result. It leaves no frame, which an exception could not pass. */
    public static long jumpIfAny(PartLink link, long slot) {
        Chunk stub = link.synthetic.code(16);
        putDistance(stub, "488b05", slot); // mov slot(%rip),%rax
        put(stub.bytes(), "4885c07402ffe0c3"); // test %rax,%rax; jz 1f; jmp *%rax; 1: ret
        return stub.address();
    }

    /** A stub for a function of at most three arguments, which passes a constant as the fourth. */
    static long withFourthArgument(PartLink link, long target, long argument) {
        Chunk stub = link.synthetic.code(16);
        put(stub.bytes(), "49b9").putLong(argument); // movabs $argument,%r9
        putDistance(stub, "ff25", link.got.entryFor(target)); // jmp *slot(%rip)
        return stub.address();
    }

    /** A stub of three arguments for a function that takes the first and the third. */
    static long withoutSecondArgument(PartLink link, long target) {
        Chunk stub = link.synthetic.code(9);
        putDistance(stub, "4c89c2ff25", link.got.entryFor(target)); // mov %r8,%rdx; jmp *slot(%rip)
        return stub.address();
    }

    /** A Win64 function that has {@code win64_leave} call an upcall stub. */
    public static void writeUpcall(ByteBuffer code, long leave, long upcall) {
        put(code, "48b8").putLong(upcall); // movabs $upcall,%rax
        put(put(code, "49bb").putLong(leave), "41ffe3"); // movabs $leave,%r11; jmp *%r11
    }
}
