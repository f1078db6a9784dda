package dev.tenon.platform.ir;

import dev.tenon.core.LinkException;
import dev.tenon.host.llvm.CompilerCode;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs LLVM in this JVM. Nothing can stop it there, so interrupts wait, and what it has loaded stays for good. */
final class InProcess {
    private static final Map<String, PluginFile> BY_DIGEST = new HashMap<>();
    private static final Map<String, String> DIGEST_BY_PATH = new HashMap<>();

    private static volatile @Nullable File loaded;

    /** That of libLLVM's file when it was loaded. */
    private static volatile @Nullable Long stamp;

    private InProcess() {}

    /** False once the file has been replaced: a process cannot load it again. */
    static boolean runsWhatIsIn(File llvm) {
        return Long.valueOf(FileStamp.of(llvm)).equals(stamp);
    }

    static byte[] run(File llvm, Request request) throws CompileFailure {
        try {
            load(llvm);
            return request.passes().plugins().isEmpty() ? compile(request) : compileWithPlugins(request);
        } catch (LinkException e) {
            throw CompileFailure.of(e);
        }
    }

    private static void load(File llvm) throws CompileFailure {
        if (!llvm.equals(loaded)) {
            long before = FileStamp.of(llvm);
            var _ = Answer.resultOf(CompilerCode.loadInProcess(llvm));
            stamp = stamp == null ? Long.valueOf(before) : stamp;
            loaded = llvm;
        }
    }

    private static byte[] compile(Request request) throws CompileFailure {
        return Answer.resultOf(CompilerCode.compileInProcess(request.encode()));
    }

    /** Plugins are written for clang, which has one thread. */
    private static synchronized byte[] compileWithPlugins(Request request) throws CompileFailure {
        List<PluginFile> plugins = new ArrayList<>();
        for (PluginFile file : request.passes().plugins()) {
            plugins.add(firstCopyOf(file));
        }
        return compile(request.with(
                request.helpers(), new Passes(plugins, request.passes().options())));
    }

    /** A second copy of a plugin would define its options again, which is fatal. */
    private static PluginFile firstCopyOf(PluginFile file) throws CompileFailure {
        PluginFile first = BY_DIGEST.get(file.digest());
        if (first != null) {
            return first;
        }
        // The loader would hand out the old code again.
        if (!DIGEST_BY_PATH.getOrDefault(file.path(), file.digest()).equals(file.digest())) {
            throw file.failure(
                    "has changed since this process loaded it\nhint: compile in a child process, which is the default");
        }
        file.checkUnchanged();
        DIGEST_BY_PATH.put(file.path(), file.digest());
        BY_DIGEST.put(file.digest(), file);
        return file;
    }
}
