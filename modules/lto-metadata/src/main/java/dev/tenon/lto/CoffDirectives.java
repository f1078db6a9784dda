package dev.tenon.lto;

import dev.tenon.lto.BitcodeSymbol.Visibility;
import dev.tenon.lto.GlobalValue.Kind;
import java.util.ArrayList;
import java.util.List;

/** The text that a module's COFF object would have in its {@code .drectve} section. */
final class CoffDirectives {
    private CoffDirectives() {}

    /** Splits directives as Windows splits a command line, and drops their quotes. */
    static List<String> split(String text) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean quoted = false;
        int backslashes = 0;
        int i = 0;
        while (i < text.length()) {
            char c = text.charAt(i++);
            if (c == '"') {
                // Backslashes escape each other only before a quote.
                word.setLength(word.length() - Math.ceilDiv(backslashes, 2));
                if (backslashes % 2 == 1) {
                    word.append(c);
                } else if (quoted && text.startsWith("\"", i)) {
                    word.append(text.charAt(i++));
                } else {
                    quoted = !quoted;
                }
            } else if (quoted || " \t\r\n\0".indexOf(c) < 0) {
                word.append(c);
            } else if (!word.isEmpty()) {
                words.add(word.toString());
                word.setLength(0);
            }
            backslashes = c == '\\' ? backslashes + 1 : 0;
        }
        if (!word.isEmpty()) {
            words.add(word.toString());
        }
        return words;
    }

    /** The directives that export definitions or, where the linker exports all by default, keep hidden ones out. */
    static List<String> ofDefinitions(IrModule module) {
        List<String> directives = new ArrayList<>();
        boolean msvc = module.triple().isMsvc();
        boolean gnu = module.triple().isGnu();
        Mangler mangler = new Mangler(module);
        for (GlobalValue global : module.globalsInSymbolOrder()) {
            if (global.declaration()) {
                continue;
            }
            if (global.isDllExport()) {
                boolean code = global.kind() == Kind.FUNCTION || module.types().isFunction(global.type());
                String suffix = code ? "" : msvc ? ",DATA" : ",data";
                directives.add((msvc ? "/EXPORT:" : "-export:") + name(module, mangler, global, gnu) + suffix);
            }
            if (gnu && global.visibility() == Visibility.HIDDEN) {
                directives.add("-exclude-symbols:" + name(module, mangler, global, gnu));
            }
        }
        return directives;
    }

    private static String name(IrModule module, Mangler mangler, GlobalValue global, boolean gnu) {
        String name = mangler.mangle(global, module.nameOf(global));
        String prefix = mangler.globalPrefix();
        return gnu && name.startsWith(prefix) ? name.substring(prefix.length()) : name;
    }
}
