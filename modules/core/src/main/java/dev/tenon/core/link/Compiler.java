package dev.tenon.core.link;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Compiles intermediate code. Its methods are slow, are called with no lock held, and may be called by many threads. */
public interface Compiler {
    /** Called once, before anything else. It must cost nothing until there is something to compile. */
    void open(Settings settings);

    /** Says that there will soon be something to compile. It neither waits nor fails. */
    void prepare();

    /** Turns a {@link SourceText} into bytes that are read as {@link Intermediate}. */
    byte[] parse(Module text);

    /** Returns an object; or no bytes, for the quick version of a module that cannot be tiered. */
    byte[] compile(Job job);

    /** Makes the quick version of a tiered module straight from text. Null if that has to be {@linkplain #parse parsed}. */
    @Nullable
    Compiled compileText(Job job);

    /** An object, with what {@link Intermediate#signatures} would have said of its module. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Compiled(byte[] object, Map<String, String> signatures) {}

    /** Ends whatever it has started. It may be used again afterwards. */
    void rest();

    /** The same for good: what would start a process afterwards fails. */
    void close();

    /**
     * One of a tiered module's two versions.
     *
     * @param prefix begins the hidden names by which they find each other
     * @param cancellation null for the quick one. For the optimized one, it says when that is no longer wanted.
     */
    record Tier(String prefix, @Nullable BooleanSupplier cancellation) {
        public boolean isOptimized() {
            return cancellation != null;
        }

        public boolean isCancelled() {
            return cancellation != null && cancellation.getAsBoolean();
        }
    }

    /** A module's bytes. Two are equal only if they are the same module. */
    final class Module {
        private final Origin origin;
        private final byte[] bytes;

        public Module(Input input) {
            origin = input.origin();
            bytes = new byte[input.buffer().limit()];
            input.buffer().get(0, bytes);
        }

        public Origin origin() {
            return origin;
        }

        public byte[] bytes() {
            return bytes;
        }
    }

    /**
     * What becomes one object. Names are C names. A Mach-O symbol with no underscore has a leading {@code \1}.
     *
     * @param inlinable modules that are linked on their own, and whose functions may be inlined
     * @param keep the names that must stay visible, or null for all
     * @param overridden for each module, the names that it defines and does not win; or an empty list
     * @param keepsStatics whether another version of the module may come to use its variables
     * @param tier null unless the module is tiered
     */
    record Job(
            List<Module> modules,
            List<Module> inlinable,
            @Nullable Set<String> keep,
            List<Set<String>> overridden,
            boolean keepsStatics,
            @Nullable Tier tier) {
        private static final int MOST_NAMED = 8;

        public Job(
                List<Module> modules,
                List<Module> inlinable,
                @Nullable Set<String> keep,
                List<Set<String>> overridden) {
            this(modules, inlinable, keep, overridden, false, null);
        }

        public static Job of(Module module, List<Module> inlinable) {
            return new Job(List.of(module), inlinable, null, List.of());
        }

        /** What messages call the object, whose code cannot be traced to one module: {@code a.o + b.o}. */
        public Origin origin() {
            if (modules.size() == 1) {
                return modules.getFirst().origin();
            }
            StringJoiner names = new StringJoiner(" + ");
            for (Module module : modules.subList(0, Math.min(modules.size(), MOST_NAMED))) {
                names.add(module.origin().toString());
            }
            if (modules.size() > MOST_NAMED) {
                names.add((modules.size() - MOST_NAMED) + " more");
            }
            return Origin.of(names.toString());
        }
    }

    /** The session's choices. See {@link dev.tenon.core.Session.Builder}. */
    record Settings(
            int optimization,
            String cpu,
            boolean together,
            boolean inProcess,
            @Nullable Path cacheFolder,
            long cacheLimit,
            @Nullable Path llvmLibrary,
            List<Path> passPlugins,
            List<String> llvmOptions) {
        public static final Settings DEFAULT = new Settings(2, "", false, false, null, 0, null, List.of(), List.of());

        /** Whether compiling may change which names a module defines, and whether it has an initializer. */
        public boolean mayChangeNames() {
            return !passPlugins.isEmpty();
        }
    }
}
