package dev.tenon.host.llvm;

import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.libc.LibC;
import dev.tenon.stubs.llvm.GetPassPluginInfo;
import dev.tenon.stubs.llvm.PassPluginInfo;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A loaded pass plugin. It is never unloaded, since LLVM keeps pointers to its options. */
public final class LlvmPlugin {
    public static final String ENTRY_POINT = "llvmGetPassPluginInfo";

    /** Polly has this too, both as a library of its own and as a part of libLLVM. */
    public static final String POLLY_ENTRY_POINT = "_Z18getPollyPluginInfov";

    private static final int FIRST_LLVM_WITH_API_2 = 22;
    private static final int RTLD_NOW = 2;
    private static final int RTLD_NOLOAD = 4;
    private static final int RTLD_GLOBAL = 0x100;

    private final long register;

    private LlvmPlugin(long entryPoint) throws LlvmException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment info = GetPassPluginInfo.invoke(MemorySegment.ofAddress(entryPoint), arena);
            int llvm = LlvmLibrary.majorVersion();
            int expected = llvm >= FIRST_LLVM_WITH_API_2 ? 2 : 1;
            if (PassPluginInfo.api_version(info) != expected) {
                throw new LlvmException("has version " + PassPluginInfo.api_version(info)
                        + " of the plugin interface, and LLVM " + llvm + " has version " + expected + advice());
            }
            if (expected == 2 && PassPluginInfo.before_code_generation(info) != 0) {
                throw new LlvmException("has a PreCodeGenCallback, which Tenon cannot call");
            }
            register = PassPluginInfo.register_callbacks(info);
        }
    }

    /** The Polly that is built into libLLVM, if any. Its passes run only under the option -polly. */
    public static @Nullable LlvmPlugin builtInPolly() throws LlvmException {
        long entryPoint = LlvmLibrary.addressOf(POLLY_ENTRY_POINT);
        return entryPoint == 0 ? null : new LlvmPlugin(entryPoint);
    }

    /**
     * Loads a library that has {@link #ENTRY_POINT} and needs these others. libLLVM becomes global, since a plugin
     * expects LLVM's names from whatever loads it. The plugin's own names stay local. A failure's words lack a subject.
     */
    public static LlvmPlugin load(String path, List<String> needed) throws LlvmException {
        try (Scratch scratch = new Scratch()) {
            LibC.dlerror(); // Its first call makes the JVM look symbols up, which would wipe the message.
            long llvmPath = scratch.string(LlvmLibrary.file().getPath());
            long llvm = LibC.dlopen(llvmPath, RTLD_NOW | RTLD_NOLOAD);
            for (String name : needed) {
                if (LlvmInstallation.isSharedLlvm(name)
                        && LibC.dlopen(scratch.string(name), RTLD_NOW | RTLD_NOLOAD) != llvm) {
                    throw new LlvmException("is built for " + name + ", not for " + LlvmLibrary.file() + advice());
                }
            }
            LibC.dlopen(llvmPath, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
            long plugin = LibC.dlopen(scratch.string(path), RTLD_NOW);
            long entryPoint = plugin == 0 ? 0 : LibC.dlsym(plugin, scratch.string(ENTRY_POINT));
            if (entryPoint == 0) {
                String reason = NativeMemory.getString(LibC.dlerror());
                throw new LlvmException("cannot be loaded: " + reason.replace(path + ": ", "") + advice());
            }
            return new LlvmPlugin(entryPoint);
        }
    }

    private static String advice() {
        return "\nhint: build it for LLVM " + LlvmLibrary.majorVersion()
                + ", or choose the libLLVM that it was built for";
    }

    void registerWith(long passBuilder) {
        if (register != 0) {
            Functions.call(register, passBuilder);
        }
    }
}
