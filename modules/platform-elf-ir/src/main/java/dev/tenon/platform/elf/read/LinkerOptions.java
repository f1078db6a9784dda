package dev.tenon.platform.elf.read;

import dev.tenon.core.link.ObjectPlatform.Directives;
import java.util.ArrayList;
import java.util.List;

/**
 * The options that an object or a module has for the linker. ELF defines none, and native linkers pass over them all.
 * Those that only add to a link are honoured, under GNU ld's names.
 */
public final class LinkerOptions {
    private LinkerOptions() {}

    public static Directives parse(List<String> options) {
        List<String> references = new ArrayList<>();
        List<String> kept = new ArrayList<>();
        for (int i = 0; i < options.size(); i++) {
            String option = options.get(i);
            int equals = option.indexOf('=');
            List<String> names = switch (equals < 0 ? option : option.substring(0, equals)) {
                case "-u", "--undefined", "undefined" -> references;
                case "--export-dynamic-symbol", "export-dynamic-symbol" -> kept;
                default -> null;
            };
            if (names != null && (equals >= 0 || i + 1 < options.size())) {
                names.add(equals >= 0 ? option.substring(equals + 1) : options.get(++i));
            }
        }
        kept.addAll(references);
        return new Directives(references, kept);
    }
}
