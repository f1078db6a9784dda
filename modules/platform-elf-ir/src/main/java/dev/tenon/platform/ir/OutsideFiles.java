package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tenon.lto.Bitcode;
import java.io.File;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/**
 * Tells whether a compilation may read anything that is not in its request, so that its result must not be kept. It errs
 * on the side of yes, which costs only time.
 */
final class OutsideFiles {
    private static final List<String> READING_DIRECTIVES = List.of(".incbin", ".include");

    /** With these a directive's name can be put together from pieces. */
    private static final List<String> MACRO_DIRECTIVES = List.of(".macro", ".irp", ".rep");

    private static final List<String> WORDS_OF_OPTIONS =
            List.of("file", "path", "dir", "list", "import", "export", "summary", "replay", "model", "load");

    /** What the C library has for reading files and the environment. Each may have a prefix or a suffix such as 64. */
    private static final List<String> READING_FUNCTIONS = List.of(
            "open",
            "openat",
            "fopen",
            "freopen",
            "opendir",
            "dlopen",
            "stat",
            "xstat",
            "lstat",
            "statx",
            "access",
            "getenv",
            "secure_getenv",
            "environ",
            "popen",
            "system",
            "fork",
            "posix_spawn",
            "syscall",
            "read",
            "scanf");

    /** Parts of the names of those of the C++ library and of LLVM. */
    private static final List<String> READING_CLASSES = List.of(
            "fstream",
            "filebuf",
            "basic_file",
            "filesystem",
            "3sys2fs",
            "3vfs",
            "GetEnv",
            "Execute",
            "DynamicLibrary",
            "getFile",
            "getOpenFile",
            "getSTDIN",
            "IRFile",
            "AssemblyFile",
            "OfFile",
            "createBinary",
            "createObjectFile",
            "SpecialCaseList",
            "Reader6create",
            "AddIncludeFile",
            "ProfileLoader",
            "InstrumentationUse");

    private static final List<String> USUAL_LIBRARIES = List.of(
            "libLLVM", "libstdc++.", "libc++.", "libc++abi.", "libgcc_s.", "libunwind.", "libm.", "libc.", "ld-");

    private OutsideFiles() {}

    static boolean mayBeReadByAssembly(Request request) {
        // A macro of one module serves the others.
        StringBuilder all = new StringBuilder();
        for (List<byte[]> files : List.of(request.modules(), request.helpers())) {
            for (byte[] file : files) {
                String assembly =
                        Bitcode.isBitcode(ByteBuffer.wrap(file)) ? BitcodeAssembly.in(file) : assemblyInText(file);
                if (assembly == null) {
                    return true;
                }
                all.append(assembly.toLowerCase(Locale.ROOT));
            }
        }
        String assembly = all.toString();
        return containsAny(assembly, READING_DIRECTIVES)
                || (containsAny(assembly, MACRO_DIRECTIVES) && assembly.contains("\""))
                || hasOperandInDirective(assembly);
    }

    /** Every string that follows the keyword and its flags, with its escapes undone. */
    private static String assemblyInText(byte[] file) {
        String ir = new String(file, ISO_8859_1);
        StringBuilder assembly = new StringBuilder();
        for (int keyword = ir.indexOf("asm"); keyword >= 0; ) {
            int start = ir.indexOf('"', keyword) + 1;
            int end = start == 0 ? -1 : ir.indexOf('"', start);
            for (int at = start; at < end; at++) {
                boolean escape = ir.charAt(at) == '\\'
                        && HexFormat.isHexDigit(ir.charAt(at + 1))
                        && HexFormat.isHexDigit(ir.charAt(at + 2));
                assembly.append(escape ? (char) HexFormat.fromHexDigits(ir, at + 1, at + 3) : ir.charAt(at));
                at += escape ? 2 : 0;
            }
            assembly.append('\n');
            keyword = end < 0 ? -1 : ir.indexOf("asm", start);
        }
        return assembly.toString();
    }

    /** In a function's assembly, an operand can supply part of the word before a file's name. */
    private static boolean hasOperandInDirective(String assembly) {
        for (int quote = assembly.indexOf('"'); quote >= 0; quote = assembly.indexOf('"', quote + 1)) {
            int at = quote - 1;
            while (at >= 0 && (assembly.charAt(at) == ' ' || assembly.charAt(at) == '\t')) {
                at--;
            }
            for (; at >= 0 && assembly.charAt(at) > ' ' && "\",".indexOf(assembly.charAt(at)) < 0; at--) {
                if (assembly.charAt(at) == '$') {
                    return true;
                }
            }
        }
        return false;
    }

    /** LLVM does not say which of its options name files, and a file that is missing today may have been there before. */
    static boolean mayBeNamedBy(List<String> options) {
        for (String option : options) {
            int equals = option.indexOf('=');
            boolean named = option.startsWith("-");
            String name = !named ? "" : equals < 0 ? option : option.substring(0, equals);
            if (option.startsWith("@") || hasWordOfFiles(name)) {
                return true;
            }
            for (String value : option.substring(name.length()).split("[=,]", -1)) {
                if (looksLikeFile(value) || (!value.isEmpty() && new File(value).exists())) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean hasWordOfFiles(String option) {
        for (String word : option.split("[-_]", -1)) {
            if (WORDS_OF_OPTIONS.contains(word) || word.endsWith("file") || word.startsWith("filename")) {
                return true;
            }
        }
        return false;
    }

    private static boolean looksLikeFile(String value) {
        int dot = value.lastIndexOf('.');
        return value.contains("/")
                || (dot >= 0 && dot + 1 < value.length() && Character.isLetter(value.charAt(dot + 1)));
    }

    /** Whether a pass plugin can get at files: by a function that it imports, by a library of its own, or by assembly. */
    static boolean mayBeReadByPlugin(List<String> imports, List<String> needed, byte[] contents) {
        for (String library : needed) {
            boolean usual = false;
            for (String prefix : USUAL_LIBRARIES) {
                usual |= library.startsWith(prefix);
            }
            if (!usual) {
                return true;
            }
        }
        for (String name : imports) {
            if ((name.startsWith("_Z") || name.startsWith("LLVM"))
                    ? containsAny(name, READING_CLASSES)
                    : READING_FUNCTIONS.contains(name.replaceAll("@.*|^_+(isoc\\d+_)?|(64)?(_2|_chk)?(?=@|$)", ""))) {
                return true;
            }
        }
        return containsAny(new String(contents, ISO_8859_1), READING_DIRECTIVES);
    }

    private static boolean containsAny(String text, List<String> parts) {
        for (String part : parts) {
            if (text.contains(part)) {
                return true;
            }
        }
        return false;
    }
}
