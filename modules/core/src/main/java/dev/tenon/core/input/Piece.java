package dev.tenon.core.input;

import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Origin;
import dev.tenon.core.support.Options.ForInput;
import org.jspecify.annotations.Nullable;

/** An object, or an archive with its index, ready to be declared. A linker script stands for any number of these. */
public record Piece(Origin origin, String format, Contents contents, Archive.@Nullable Index index, ForInput options) {
    public static Piece of(Origin origin, Definitions definitions, ForInput options) {
        return new Piece(origin, definitions.format(), definitions, null, options);
    }
}
