package dev.tenon.platform.ir;

import dev.tenon.core.Problem;
import dev.tenon.host.llvm.LlvmException;
import dev.tenon.host.llvm.LlvmOptions;
import dev.tenon.host.llvm.LlvmPlugin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The plugins and options that this process's LLVM has been given, for good. A plugin acts only on the pipelines that
 * it is added to, so requests may differ in those. Options act on all, so they may not.
 */
final class LoadedPasses {
    private static final String ADVICE = "\nhint: compile in a child process, which is the default";

    private static final Map<String, LlvmPlugin> BY_DIGEST = new HashMap<>();
    private static final Map<String, String> DIGEST_BY_PATH = new HashMap<>();
    private static @Nullable List<String> options;
    private static @Nullable String optionsRefusal;

    private LoadedPasses() {}

    /** Returns the plugins to add to the pipeline. As with clang, a built-in Polly is there unasked, and comes last. */
    static synchronized List<LlvmPlugin> prepare(Passes passes) throws CompileFailure, LlvmException {
        if (options != null && !options.equals(passes.options())) {
            throw new CompileFailure(
                    Problem.Kind.UNSUPPORTED,
                    "cannot be compiled with LLVM's options " + passes.options()
                            + ", since this process already compiles with " + options + ADVICE);
        }
        LlvmPlugin polly = passes.areStandard() ? null : LlvmPlugin.builtInPolly();
        List<LlvmPlugin> plugins = new ArrayList<>();
        for (PluginFile file : passes.plugins()) {
            // A second Polly would define the same options again, which is fatal.
            if (polly == null || !file.isPolly()) {
                plugins.add(load(file));
            }
        }
        if (polly != null) {
            plugins.add(polly);
        }
        setOptions(passes.options());
        return plugins;
    }

    private static LlvmPlugin load(PluginFile file) throws CompileFailure {
        LlvmPlugin plugin = BY_DIGEST.get(file.digest());
        if (plugin != null) {
            return plugin;
        }
        // The loader would hand out the old code again.
        if (!DIGEST_BY_PATH.getOrDefault(file.path(), file.digest()).equals(file.digest())) {
            throw failure(file, "has changed since this process loaded it" + ADVICE);
        }
        try {
            // The digest is in the cache's key.
            if (!PluginFile.digestOf(Files.readAllBytes(Path.of(file.path()))).equals(file.digest())) {
                throw failure(file, "has changed since this session first read it");
            }
            DIGEST_BY_PATH.put(file.path(), file.digest());
            plugin = LlvmPlugin.load(file.path(), file.needed());
        } catch (IOException e) {
            throw failure(file, "can no longer be read: " + e);
        } catch (LlvmException e) {
            throw failure(file, e.words());
        }
        BY_DIGEST.put(file.digest(), plugin);
        return plugin;
    }

    private static CompileFailure failure(PluginFile file, String what) {
        return new CompileFailure(Problem.Kind.PLUGIN_FAILED, "the pass plugin " + file.path() + " " + what);
    }

    /** Options that are refused count as set, since LLVM has by then taken those among them that it knows. */
    private static void setOptions(List<String> wanted) throws CompileFailure {
        if (options == null) {
            options = wanted;
            try {
                if (!wanted.isEmpty()) {
                    LlvmOptions.parse(wanted);
                }
            } catch (LlvmException e) {
                optionsRefusal = e.words();
            }
        }
        if (optionsRefusal != null) {
            throw new CompileFailure(Problem.Kind.UNSUPPORTED, optionsRefusal);
        }
    }
}
