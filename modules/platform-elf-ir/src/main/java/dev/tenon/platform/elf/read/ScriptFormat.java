package dev.tenon.platform.elf.read;

import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.Limits;
import dev.tenon.core.link.NameList;
import java.nio.ByteBuffer;
import java.util.List;

/** Recognizes the linker scripts that stand in for a library, such as libc.so and libm.so. */
public final class ScriptFormat implements InputFormat {
    private static final List<String> OPENINGS = List.of(
            "/*",
            "#",
            "INPUT",
            "GROUP",
            "OUTPUT",
            "SEARCH_DIR",
            "EXTERN",
            "TARGET",
            "SECTIONS",
            "ENTRY",
            "MEMORY",
            "PROVIDE",
            "VERSION");

    /** For the service loader. */
    public ScriptFormat() {}

    @Override
    public boolean recognizes(ByteBuffer head) {
        return TextInputs.beginsWithAny(head, OPENINGS) && !TextInputs.beginsWithAny(head, List.of("#!", "#include"));
    }

    @Override
    public boolean holdsCode() {
        return false;
    }

    @Override
    public Contents read(Input input) {
        Limits.checkText(input);
        ByteBuffer text = TextInputs.withoutByteOrderMark(input).buffer();
        return new ScriptParser(NameList.decode(text, 0, text.limit()), input.origin()).parse();
    }
}
