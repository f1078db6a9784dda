package dev.tenon.platform.elf.compile;

/** Compiles IR. Thread-safe. */
public final class IrCompiler implements AutoCloseable {
    public IrCompiler(CompileSettings settings) {}

    /** Turns text into verified bitcode that has a symbol table. */
    public byte[] assemble(IrModule text) {
        throw new UnsupportedOperationException();
    }

    /** Makes one position-independent relocatable object. */
    public byte[] compile(CompileJob job) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
