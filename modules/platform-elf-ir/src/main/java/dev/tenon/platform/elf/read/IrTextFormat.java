package dev.tenon.platform.elf.read;

import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.SourceText;
import java.nio.ByteBuffer;
import java.util.List;

/** Recognizes LLVM IR as text, by the ways in which a module can begin. */
public final class IrTextFormat implements InputFormat {
    private static final List<String> OPENINGS = List.of(
            ";",
            "@",
            "%",
            "$",
            "!0",
            "!llvm",
            "source_filename",
            "target ",
            "define ",
            "declare ",
            "module asm",
            "attributes #");

    /** For the service loader. */
    public IrTextFormat() {}

    @Override
    public boolean recognizes(ByteBuffer head) {
        return TextInputs.beginsWithAny(head, OPENINGS);
    }

    @Override
    public boolean holdsCode() {
        return false;
    }

    @Override
    public Contents read(Input input) {
        return new SourceText(new Compiler.Module(TextInputs.withoutByteOrderMark(input)));
    }
}
