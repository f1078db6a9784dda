package dev.tenon.platform.elf.read;

import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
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
    public String name() {
        return "linker script";
    }

    @Override
    public boolean recognizes(ByteBuffer head) {
        int first = head.limit() == 0 ? 0 : head.get(0) & 0xff;
        if (first == 0x7f || first == '!') {
            return false; // Objects and archives, which most inputs are.
        }
        String start = textOf(head).stripLeading();
        for (String opening : OPENINGS) {
            if (start.startsWith(opening) && !start.startsWith("#!")) {
                return true;
            }
        }
        return false;
    }

    private static String textOf(ByteBuffer bytes) {
        String text = NameList.decode(bytes, 0, bytes.limit());
        return text.startsWith("\ufeff") ? text.substring(1) : text;
    }

    @Override
    public boolean holdsCode() {
        return false;
    }

    @Override
    public Contents read(Input input) {
        return new ScriptParser(textOf(input.buffer()), input.origin()).parse();
    }
}
