package dev.tenon.cli;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The linker's options that Tenon does not act on, by their names without dashes or values. Those that only shape an
 * output file or ld's own messages are accepted. Those that would change what the program does are refused.
 */
final class InertOptions {
    /** These take a value only after an equals sign. */
    private static final Set<String> FLAGS = words("""
            s S x X E g v t strip-all strip-debug discard-all discard-locals export-dynamic no-export-dynamic \
            build-id eh-frame-hdr no-eh-frame-hdr relax no-relax sort-common \
            enable-new-dtags disable-new-dtags no-undefined no-undefined-version undefined-version \
            allow-shlib-undefined no-allow-shlib-undefined no-copy-dt-needed-entries no-add-needed \
            Bsymbolic Bsymbolic-functions Bno-symbolic fatal-warnings no-fatal-warnings warn-common warn-once \
            warn-execstack no-warn-execstack warn-rwx-segments no-warn-rwx-segments no-warn-mismatch \
            no-warn-search-mismatch print-gc-sections no-print-gc-sections demangle no-demangle \
            color-diagnostics no-color-diagnostics threads no-threads gdb-index no-keep-memory \
            reduce-memory-overheads rosegment no-rosegment emit-relocs icf no-ld-generated-unwind-info \
            no-warn-common warn-backrefs warn-textrel no-mmap-output-file fix-cortex-a53-843419 EL""");

    private static final Set<String> WITH_VALUE = words("""
            output soname rpath-link hash-style dynamic-linker compress-debug-sections pack-dyn-relocs \
            dependency-file exclude-libs export-dynamic-symbol dynamic-list plugin thread-count \
            error-limit package-metadata hash-size thinlto-jobs thinlto-cache-dir thinlto-cache-policy lto-partitions""");

    private static final Set<String> Z_KEYWORDS = words("""
            now lazy relro norelro noexecstack defs text notext origin nodelete nodlopen combreloc nocombreloc \
            nocopyreloc separate-code noseparate-code pack-relative-relocs nopack-relative-relocs ibt ibtplt shstk \
            cet-report max-page-size common-page-size stack-size nostart-stop-gc keep-text-section-prefix \
            mark-plt nomark-plt x86-64-baseline x86-64-v2 x86-64-v3 x86-64-v4""");

    private InertOptions() {}

    static boolean isFlag(String name) {
        return FLAGS.contains(name);
    }

    static boolean takesValue(String name) {
        return WITH_VALUE.contains(name);
    }

    static boolean isZKeyword(String name) {
        return Z_KEYWORDS.contains(name);
    }

    /** Why an option cannot be honoured, or null if it is not one of those. */
    static @Nullable String whyRefused(String name) {
        return switch (name) {
            case "shared", "Bshareable", "r", "relocatable", "oformat" -> "Tenon writes no output file";
            case "T", "script", "section-start", "image-base", "sort-section", "N", "omagic" ->
                "Tenon chooses the layout itself";
            case "e", "entry", "init", "fini" -> "the program is started at main, after its usual initializers";
            case "unresolved-symbols", "warn-unresolved-symbols", "noinhibit-exec" ->
                "every name that is referred to must be defined";
            case "stack", "stack_size" -> "the size of main's stack comes from ulimit -s, or from a /STACK directive";
            case "version-script" -> "linked code has no symbol versions of its own";
            case "b", "format" -> "inputs are recognized by their contents";
            case "copy-dt-needed-entries" -> "name each shared library that the program uses";
            default -> null;
        };
    }

    private static Set<String> words(String text) {
        return Set.of(text.split(" "));
    }
}
