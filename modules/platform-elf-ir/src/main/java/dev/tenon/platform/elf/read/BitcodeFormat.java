package dev.tenon.platform.elf.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import dev.tenon.lto.Bitcode;
import dev.tenon.lto.BitcodeException;
import java.nio.ByteBuffer;

/** Recognizes LLVM bitcode, and reads what a linker must know of it with no need of LLVM. */
public final class BitcodeFormat implements InputFormat {
    /** For the service loader. */
    public BitcodeFormat() {}

    @Override
    public boolean recognizes(ByteBuffer head) {
        return Bitcode.isBitcode(head);
    }

    @Override
    public Contents read(Input input) {
        Compiler.Module module = new Compiler.Module(input);
        try {
            return new IrDefinitions(module, Bitcode.read(module.bytes()));
        } catch (BitcodeException e) {
            throw input.origin().error(Problem.Kind.MALFORMED_INPUT, "is corrupt bitcode: " + e.getMessage(), e);
        }
    }
}
