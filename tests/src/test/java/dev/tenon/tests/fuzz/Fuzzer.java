package dev.tenon.tests.fuzz;

import com.code_intelligence.jazzer.Jazzer;
import com.code_intelligence.jazzer.sanitizers.Constants;
import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs Jazzer in a folder that tests/fuzz/make-seeds has filled. The first byte of each input is the number of its
 * target, so that one process can serve several. Its top bit says that the rest is {@link Patches}, and not a file.
 */
public final class Fuzzer {
    /** Far more than a link of the largest input needs, and far less than a 32-bit field can ask for. */
    private static final long MAX_ALLOCATION = 64 << 20;

    private static final int PATCHED = 0x80;

    private static final Map<Target, List<byte[]>> SEEDS = new EnumMap<>(Target.class);
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final Map<Target, Long> RUNS = new EnumMap<>(Target.class);
    private static @Nullable Readers readers;

    private Fuzzer() {}

    /** Takes the targets, with commas between them, and then options for Jazzer and any inputs to try again. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        List<String> options = new ArrayList<>(List.of(
                "--target_class=" + Fuzzer.class.getName(),
                "--target_args=" + arguments[0].replace(',', ' '),
                // These look for injections into SQL, commands and the like, and cost seconds to set up.
                "--disabled_hooks=" + String.join(":", Constants.SANITIZER_HOOK_NAMES),
                "-max_len=32768",
                "-mutate_depth=3",
                "-len_control=0",
                "-keep_seed=1", // A whole seed covers no more than its empty list of patches.
                "-reload=0"));
        options.addAll(List.of(arguments).subList(1, arguments.length));
        if (options.stream().allMatch(option -> option.startsWith("-"))) {
            for (String name : arguments[0].split(",", -1)) {
                options.add(corpusOf(Target.named(name)).toString());
            }
        }
        Jazzer.main(options.toArray(new String[0]));
    }

    @SuppressWarnings("EnumOrdinal") // An input's first byte is its target's number.
    private static Path corpusOf(Target target) throws IOException {
        Path corpus = Files.createDirectories(Path.of("corpus", target.toString()));
        List<byte[]> seeds = target.seeds();
        for (int i = 0; i < seeds.size(); i++) {
            ByteBuffer whole = ByteBuffer.allocate(1 + seeds.get(i).length);
            Files.write(
                    corpus.resolve("whole" + i),
                    whole.put((byte) target.ordinal()).put(seeds.get(i)).array());
            Files.write(
                    corpus.resolve("patched" + i),
                    new byte[] {(byte) (target.ordinal() | PATCHED), (byte) i, 0, 0, 2, 0});
        }
        return corpus;
    }

    public static void fuzzerInitialize(String[] targets) throws IOException {
        for (String name : targets) {
            SEEDS.put(Target.named(name), Target.named(name).seeds());
        }
        readers = new Readers();
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        Target[] targets = Target.values();
        Target target = input.length == 0 ? null : targets[(input[0] & (PATCHED - 1)) % targets.length];
        List<byte[]> seeds = SEEDS.get(target);
        if (readers == null || target == null || seeds == null) {
            return;
        }
        // The first inputs load and instrument classes, which allocates more.
        int classes = ManagementFactory.getClassLoadingMXBean().getLoadedClassCount();
        long before = THREADS.getCurrentThreadAllocatedBytes();
        RUNS.merge(target, 1L, Long::sum);
        byte[] rest = Arrays.copyOfRange(input, 1, input.length);
        readers.read(target, (input[0] & PATCHED) == 0 ? rest : Patches.apply(ByteBuffer.wrap(rest), seeds));
        long allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
        if (allocated > MAX_ALLOCATION
                && classes == ManagementFactory.getClassLoadingMXBean().getLoadedClassCount()) {
            throw new AssertionError("an input of " + input.length + " bytes made it allocate " + allocated);
        }
    }

    public static void fuzzerTearDown() {
        System.out.println("inputs: " + RUNS + ", linked: " + (readers == null ? 0 : readers.linked()));
    }
}
