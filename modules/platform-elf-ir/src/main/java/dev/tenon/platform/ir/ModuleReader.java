package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.core.Problem;
import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.Linkage;
import dev.tenon.host.llvm.LlvmContext;
import dev.tenon.host.llvm.LlvmException;
import dev.tenon.host.llvm.LlvmModule;
import dev.tenon.host.llvm.TargetMachine;
import java.nio.ByteBuffer;
import java.util.List;

/** Turns a file of IR into one verified module that has a triple and a data layout. */
final class ModuleReader {
    private final LlvmContext context;

    ModuleReader(LlvmContext context) {
        this.context = context;
    }

    /** The number is the file's in the request. */
    LlvmModule read(byte[] file, int number) throws CompileFailure {
        try {
            List<byte[]> parts = BitcodeModules.split(file);
            LlvmModule module = readPart(parts.getFirst(), number);
            for (byte[] part : parts.subList(1, parts.size())) {
                LlvmModule next = readPart(part, number);
                keepLinkonceDefinitions(next);
                module.absorb(next);
            }
            return module;
        } catch (LlvmException e) {
            throw new CompileFailure(Problem.Kind.MALFORMED_INPUT, number, reword(e.words()));
        }
    }

    /** LLVM drops those that nothing in the module uses, but the linker has already promised their names. */
    static void keepLinkonceDefinitions(LlvmModule module) {
        for (Global global : module.globals()) {
            switch (global.linkage()) {
                case LINKONCE -> global.setLinkage(Linkage.WEAK);
                case LINKONCE_ODR -> global.setLinkage(Linkage.WEAK_ODR);
                default -> {}
            }
        }
    }

    private LlvmModule readPart(byte[] ir, int number) throws LlvmException, CompileFailure {
        LlvmModule module = context.parse(ir);
        verify(module, number);
        if (module.triple().isEmpty()) {
            module.setTriple(TargetMachine.hostTriple());
        }
        if (module.dataLayout().isEmpty()) {
            String triple = module.triple();
            String layout = layoutFor(module, number);
            if (!BitcodeModules.isBitcode(ir)) {
                // The parser fills in the alignments that the text leaves out, so it must know the layout.
                module = context.parse(prefixed("target datalayout = \"" + layout + "\"\n", ir));
                module.setTriple(triple);
            }
            module.setDataLayout(layout);
        }
        return module;
    }

    private static void verify(LlvmModule module, int number) throws CompileFailure {
        try {
            module.verify();
        } catch (LlvmException e) {
            throw new CompileFailure(Problem.Kind.MALFORMED_INPUT, number, "invalid IR: " + e.words());
        }
    }

    private static String layoutFor(LlvmModule module, int number) throws CompileFailure {
        try (TargetMachine machine = Processor.machineFor(module, 0, number)) {
            return machine.dataLayout();
        }
    }

    private static byte[] prefixed(String line, byte[] text) {
        byte[] prefix = line.getBytes(UTF_8);
        return ByteBuffer.allocate(prefix.length + text.length)
                .put(prefix)
                .put(text)
                .array();
    }

    /** Drops the name by which the parser knows the file; the real one is put in front later. */
    private static String reword(String words) {
        String file = "^" + LlvmContext.FILE_NAME;
        return words.replaceFirst(file + ":(\\d+):(\\d+): error: ", "line $1, column $2: ")
                .replaceFirst(file + ": error: ", "LLVM cannot read this bitcode: ");
    }
}
