package dev.tenon.platform.macho.read;

import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A section whose relocations are not rows of the file: unwind data, or a table that the reader has made up.
 *
 * @param functions those of its relocations that give a frame description's function, which the size then follows
 */
public record DecodedSection(
        String name, SectionRole role, ByteBuffer contents, List<Relocation> relocations, List<Relocation> functions) {}
