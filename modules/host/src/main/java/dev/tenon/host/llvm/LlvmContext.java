package dev.tenon.host.llvm;

import dev.tenon.stubs.llvm.LLVMDiagnosticHandler;
import dev.tenon.stubs.llvm.Llvm;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;

/** Owns the modules of one compilation, on one thread. {@link LlvmLibrary} must be loaded first. */
public final class LlvmContext implements AutoCloseable {
    /** What the parser's errors call the file, as in {@code ir:3:14: error: expected type}. */
    public static final String FILE_NAME = "ir";

    private static final int SEVERITY_ERROR = 0;

    private final long handle = Llvm.LLVMContextCreate();
    private final Arena handlerScope = Arena.ofConfined();
    private final List<String> errors = new ArrayList<>();

    public LlvmContext() {
        // Without a handler, LLVM prints warnings, and exits on an error.
        long handler = LLVMDiagnosticHandler.allocate((diagnostic, _) -> note(diagnostic), handlerScope)
                .address();
        Llvm.LLVMContextSetDiagnosticHandler(handle, handler, 0);
    }

    /** Reads text, or bitcode that holds one module. */
    public LlvmModule parse(byte[] ir) throws LlvmException {
        try (Scratch scratch = new Scratch()) {
            long buffer = Llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy(
                    scratch.copy(ir), ir.length, scratch.string(FILE_NAME));
            long module = scratch.words(1);
            long message = scratch.words(1);
            boolean failed = Scratch.isTrue(Llvm.LLVMParseIRInContext(handle, buffer, module, message));
            check(failed, message);
            return new LlvmModule(this, Scratch.wordAt(module, 0));
        }
    }

    /** Ends a call that leaves a message in a word. */
    void check(boolean failed, long messageWord) throws LlvmException {
        String message = Scratch.takeMessage(Scratch.wordAt(messageWord, 0));
        if (failed) {
            errors.add(message);
        }
        throwReportedErrors();
    }

    /** Some errors, such as those in inline assembly, reach only the handler, and the call itself succeeds. */
    void throwReportedErrors() throws LlvmException {
        if (!errors.isEmpty()) {
            String words = String.join("\n", errors);
            errors.clear();
            throw new LlvmException(words);
        }
    }

    private void note(long diagnostic) {
        if ((int) Llvm.LLVMGetDiagInfoSeverity(diagnostic) == SEVERITY_ERROR) {
            errors.add(Scratch.takeMessage(Llvm.LLVMGetDiagInfoDescription(diagnostic)));
        }
    }

    @Override
    public void close() {
        Llvm.LLVMContextDispose(handle);
        handlerScope.close();
    }
}
