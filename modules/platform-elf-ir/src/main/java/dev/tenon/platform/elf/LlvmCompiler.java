package dev.tenon.platform.elf;

import dev.tenon.core.link.Compiler;
import dev.tenon.platform.elf.compile.CompileJob;
import dev.tenon.platform.elf.compile.CompileSettings;
import dev.tenon.platform.elf.compile.IrCompiler;
import dev.tenon.platform.elf.compile.IrModule;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Offers the system's LLVM as a session's compiler. */
public final class LlvmCompiler implements Compiler {
    private Settings settings = Settings.DEFAULT;
    private @Nullable IrCompiler running;

    /** For the service loader. */
    public LlvmCompiler() {}

    @Override
    public void open(Settings chosen) {
        settings = chosen;
    }

    private synchronized IrCompiler running() {
        if (running == null) {
            running = new IrCompiler(new CompileSettings(
                    settings.optimization(),
                    settings.cpu(),
                    settings.inProcess(),
                    settings.cacheFolder(),
                    settings.cacheLimit(),
                    settings.llvmLibrary(),
                    settings.passPlugins(),
                    settings.llvmOptions()));
        }
        return running;
    }

    @Override
    public byte[] parse(Compiler.Module text) {
        return running().assemble(new IrModule(text.origin(), text.bytes()));
    }

    @Override
    public byte[] compile(Job job) {
        return running()
                .compile(
                        new CompileJob(convert(job.modules()), convert(job.inlinable()), job.keep(), job.overridden()));
    }

    private static List<IrModule> convert(List<Compiler.Module> modules) {
        List<IrModule> converted = new ArrayList<>();
        for (Compiler.Module module : modules) {
            converted.add(new IrModule(module.origin(), module.bytes()));
        }
        return converted;
    }

    @Override
    public synchronized void rest() {
        if (running != null) {
            running.close();
            running = null;
        }
    }
}
