package dev.tenon.platform.ir;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Origin;
import dev.tenon.host.llvm.LlvmInstallation;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compiles IR. It is thread-safe, and looks for LLVM only when it is first asked to compile. Every failure is a
 * {@link dev.tenon.core.LinkException}. Interrupting a caller cancels its work in an executor, and leaves the flag set.
 */
public final class IrCompiler implements AutoCloseable {
    private final Compiler.Settings settings;
    private final @Nullable CompileCache cache;
    private @Nullable PluginReader plugins;
    private @Nullable CachedResults results;
    private @Nullable File library;
    private @Nullable Passes passes;
    private @Nullable WorkerPool workers;
    private volatile boolean isPrepared;
    private boolean isClosed;

    public IrCompiler(Compiler.Settings settings) {
        Path folder = settings.cacheFolder();
        this.settings = settings;
        this.cache =
                folder == null ? null : new CompileCache(folder.toAbsolutePath().toFile(), settings.cacheLimit());
    }

    /** Has an executor load LLVM meanwhile. What fails here fails again when there is something to compile. */
    void prepare() {
        try {
            if (!isPrepared) {
                isPrepared = true;
                workers(library(Origin.NONE)).prepare();
            }
        } catch (LinkException | CompileFailure _) {
            // As above.
        }
    }

    /** Turns text into verified bitcode with a symbol table. It gets the host's triple if it has none. */
    public byte[] assemble(Compiler.Module text) {
        Request request = new Request(Request.Product.BITCODE, 0, Passes.STANDARD, text.bytes());
        return serve(request, List.of(text.origin()));
    }

    /** Makes one position-independent relocatable object, for the first module's triple. */
    public byte[] compile(Compiler.Job job) {
        return compile(job, productOf(job));
    }

    /** See {@link Compiler#compileText}. */
    Compiler.@Nullable Compiled compileText(Compiler.Job job) {
        byte[] result = compile(job, Request.Product.QUICK_FROM_TEXT);
        try {
            return result.length == 0 ? null : Answer.withSignatures(result);
        } catch (CompileFailure failure) {
            throw failure.naming(List.of(job.origin()));
        }
    }

    private byte[] compile(Compiler.Job job, Request.Product product) {
        boolean isQuick = product == Request.Product.QUICK || product == Request.Product.QUICK_FROM_TEXT;
        List<Origin> origins = new ArrayList<>();
        List<byte[]> modules = contents(job.modules(), origins);
        // A lent body would escape what a plugin did to the helper's own.
        boolean inlines = settings.optimization() > 0 && settings.passPlugins().isEmpty();
        List<byte[]> helpers = inlines ? contents(job.inlinable(), origins) : List.of();
        Request request = new Request(
                product,
                isQuick ? 0 : settings.optimization(),
                settings.cpu(),
                passes(origins.getFirst()),
                modules,
                helpers,
                job.keep(),
                job.overridden(),
                job.tier());
        return serve(request, origins);
    }

    private static Request.Product productOf(Compiler.Job job) {
        Compiler.Tier tier = job.tier();
        if (tier != null) {
            return tier.isOptimized() ? Request.Product.OPTIMIZED : Request.Product.QUICK;
        }
        return job.keepsStatics() ? Request.Product.VERSION : Request.Product.OBJECT;
    }

    /** Work in the background must be cancelled when its unit closes, and could outlive LLVM's statics when the JVM exits. */
    private boolean isInProcess(Request request) {
        return settings.inProcess() && !request.isInBackground();
    }

    private static List<byte[]> contents(List<Compiler.Module> modules, List<Origin> origins) {
        List<byte[]> contents = new ArrayList<>();
        for (Compiler.Module module : modules) {
            contents.add(module.bytes());
            origins.add(module.origin());
        }
        return contents;
    }

    private byte[] serve(Request request, List<Origin> origins) {
        File llvm = library(origins.getFirst());
        CachedResults cached = results(llvm, request);
        if (cached == null) {
            return runLlvm(llvm, request, origins);
        }
        byte[] key = CacheKey.of(request, llvm);
        byte[] result = cached.find(key, request);
        if (result == null) {
            result = runLlvm(llvm, request, origins);
            if (!isInProcess(request) || InProcess.runsWhatIsIn(llvm)) {
                cached.store(key, request, result);
            }
        }
        return result;
    }

    /** Null if there is no cache, or if more than the request and libLLVM may shape the result. */
    private synchronized @Nullable CachedResults results(File llvm, Request request) {
        if (cache == null) {
            return null;
        }
        results = results == null ? new CachedResults(cache, llvm) : results;
        boolean selfContained = request.passes().areStandard()
                || ((plugins == null || plugins.areSelfContained())
                        && !OutsideFiles.mayBeNamedBy(request.passes().options()));
        return selfContained && results.isCurrent() ? results : null;
    }

    private byte[] runLlvm(File llvm, Request request, List<Origin> origins) {
        try {
            if (Thread.currentThread().isInterrupted()) {
                throw CompileFailure.cancelled();
            }
            return isInProcess(request)
                    ? InProcess.run(llvm, request)
                    : workers(llvm).run(request);
        } catch (CompileFailure failure) {
            throw failure.naming(origins);
        }
    }

    private synchronized File library(Origin neededBy) {
        if (library == null) {
            library = LlvmInstallation.find(settings.llvmLibrary(), neededBy);
        }
        return library;
    }

    private synchronized Passes passes(Origin neededBy) {
        if (passes == null) {
            List<Path> names = settings.passPlugins();
            plugins = names.isEmpty() ? null : new PluginReader();
            passes = new Passes(
                    plugins == null ? List.of() : plugins.readAll(names, library(neededBy)), settings.llvmOptions());
        }
        return passes;
    }

    private synchronized WorkerPool workers(File llvm) throws CompileFailure {
        if (isClosed) {
            throw CompileFailure.cancelled();
        }
        if (workers == null) {
            workers = new WorkerPool(
                    llvm, Runtime.getRuntime().availableProcessors(), WorkerPool.IDLE_MILLIS, WorkerPool.LEAST_SECONDS);
        }
        return workers;
    }

    synchronized boolean isClosed() {
        return isClosed;
    }

    /** Ends and reaps every executor. What they are compiling, or are asked to later, fails. */
    @Override
    public synchronized void close() {
        isClosed = true;
        if (workers != null) {
            workers.close();
        }
    }
}
