package dev.tenon.platform.coff.read;

import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.Limits;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Recognizes module definitions, the {@code .def} files. One is an object with nothing but directives. */
public final class DefinitionFormat implements InputFormat {
    private static final short UTF_16_MARK = (short) 0xfeff;

    /** For the service loader. */
    public DefinitionFormat() {}

    @Override
    public String objectFormat() {
        return Coff.FORMAT;
    }

    @Override
    public boolean recognizes(ByteBuffer head) {
        int first = head.limit() == 0 ? 0 : head.get(0);
        return first != 0
                && "LNE; \t\r\n\u00ef\u00ff".indexOf(first & 0xff) >= 0
                && DefinitionParser.begins(textOf(head));
    }

    /** Its comments look like LLVM's, and may be of any length. */
    @Override
    public boolean claims(String fileName) {
        return fileName.regionMatches(true, fileName.length() - ".def".length(), ".def", 0, ".def".length());
    }

    @Override
    public boolean holdsCode() {
        return false;
    }

    @Override
    public Contents read(Input input) {
        Limits.checkText(input);
        ByteBuffer file = input.buffer();
        List<String> options = new DefinitionParser(textOf(file), input.origin()).parse();
        return new CoffObject(new ObjectWriter().write(), input.origin(), file, "module definition", options);
    }

    private static String textOf(ByteBuffer file) {
        byte[] bytes = new byte[file.limit()];
        file.get(0, bytes);
        boolean wide = bytes.length >= Short.BYTES && file.getShort(0) == UTF_16_MARK;
        String text = new String(bytes, wide ? StandardCharsets.UTF_16LE : StandardCharsets.UTF_8);
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }
}
