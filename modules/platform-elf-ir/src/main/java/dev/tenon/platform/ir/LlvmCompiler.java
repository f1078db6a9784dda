package dev.tenon.platform.ir;

import dev.tenon.core.link.Compiler;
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
        running = running == null ? new IrCompiler(settings) : running;
        return running;
    }

    @Override
    public void prepare() {
        running().prepare();
    }

    @Override
    public byte[] parse(Compiler.Module text) {
        return running().assemble(text);
    }

    @Override
    public byte[] compile(Job job) {
        return running().compile(job);
    }

    @Override
    public @Nullable Compiled compileText(Job job) {
        return running().compileText(job);
    }

    @Override
    public synchronized void rest() {
        if (running != null && !running.isClosed()) {
            running.close();
            running = null;
        }
    }

    @Override
    public void close() {
        running().close();
    }
}
