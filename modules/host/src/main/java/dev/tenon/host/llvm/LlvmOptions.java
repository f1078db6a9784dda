package dev.tenon.host.llvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.host.NativeMemory;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** LLVM's own options, which clang takes after -mllvm. They hold for the whole process, and cannot be taken back. */
public final class LlvmOptions {
    /** cl::ParseCommandLineOptions, without and with a file system. The C API's hides whether it failed. */
    private static final String[] PARSE = {
        "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamES2_b",
        "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamEPNS_3vfs10FileSystemES2_b"
    };

    private static final String STANDARD_ERROR = "_ZN4llvm4errsEv";
    private static final Pattern ENDS_PROCESS = Pattern.compile("--?(h|help(-list)?(-hidden)?|version)(=.*)?");

    private LlvmOptions() {}

    /** LLVM says on standard error what it objects to. Options that a plugin defines need it loaded first. */
    public static void parse(List<String> options) throws LlvmException {
        for (String option : options) {
            if (ENDS_PROCESS.matcher(option).matches()) {
                throw new LlvmException("LLVM's option " + option + " would end the process instead of compiling");
            }
        }
        List<byte[]> words = Stream.concat(Stream.of("LLVM"), options.stream())
                .map(word -> word.getBytes(UTF_8))
                .toList();
        long arguments = NativeMemory.stringArray(Arena.global(), words); // LLVM keeps pointers into them.
        long errors = Functions.call(LlvmLibrary.require(STANDARD_ERROR));
        // The overview, which takes two words, is empty. Without a stream for errors, LLVM would exit over one.
        if ((byte) Functions.call(LlvmLibrary.require(PARSE), words.size(), arguments, 0, 0, errors) == 0) {
            throw new LlvmException("LLVM does not accept its options: " + String.join(" ", options));
        }
    }
}
