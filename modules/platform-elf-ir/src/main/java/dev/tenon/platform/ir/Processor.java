package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.core.Problem;
import dev.tenon.host.llvm.Attributes;
import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.LlvmContext;
import dev.tenon.host.llvm.LlvmException;
import dev.tenon.host.llvm.LlvmModule;
import dev.tenon.host.llvm.TargetMachine;
import dev.tenon.host.llvm.Value;
import java.util.List;
import java.util.regex.Pattern;

/** What a function is compiled for. Each part is empty where the IR leaves it open. */
record Processor(String cpu, String features, String tuning) {
    static final String NATIVE = "native";
    static final Processor BASELINE = new Processor("", "", "");

    private static final Pattern CPU_NAME = Pattern.compile("[\\w.+-]+");
    private static final Pattern MACHINE_INTRINSIC = Pattern.compile("llvm\\.(x86|aarch64)\\..*");

    static Processor of(Global function) {
        Attributes attributes = function.attributes();
        return new Processor(
                attributes.get("target-cpu"), attributes.get("target-features"), attributes.get("tune-cpu"));
    }

    void applyTo(Global function) {
        Attributes attributes = function.attributes();
        attributes.set("target-cpu", cpu);
        attributes.set("target-features", features);
        attributes.set("tune-cpu", tuning);
    }

    /** The machine's own processor is the one that clang assumes. The number is that of the file to blame. */
    static TargetMachine machineFor(LlvmModule module, int level, int number) throws CompileFailure {
        try {
            return new TargetMachine(module, isX64(module) ? "x86-64" : "", level);
        } catch (LlvmException e) {
            throw new CompileFailure(
                    Problem.Kind.UNSUPPORTED, number, "cannot compile for " + module.triple() + "\n" + e.words());
        }
    }

    /** Compiles every function for the chosen processor. The features that a function names stay: it may need them. */
    static void retarget(LlvmModule module, String choice, LlvmContext context, TargetMachine machine)
            throws LlvmException, CompileFailure {
        boolean isNative = choice.equals(NATIVE);
        if (choice.isEmpty()
                || (isNative && !Abi.machineOf(module.triple()).equals(Abi.machineOf(TargetMachine.hostTriple())))) {
            return;
        }
        if (!isNative && isX64(module) && !isKnownOnX64(choice, module, context, machine)) {
            throw new CompileFailure(Problem.Kind.UNSUPPORTED, "LLVM knows no x86-64 processor '" + choice + "'");
        }
        String cpu = isNative ? TargetMachine.hostCpu() : choice;
        String features = isNative ? TargetMachine.hostFeatures() : "";
        for (Global function : module.functions()) {
            if (!function.isDeclaration()) {
                String own = of(function).features();
                String separator = features.isEmpty() || own.isEmpty() ? "" : ",";
                new Processor(cpu, features + separator + own, "").applyTo(function);
            }
        }
    }

    /**
     * LLVM ends the process over an unknown name, and the C API cannot list the known ones. But every 64-bit processor
     * has FXSR, so the inliner can tell: it will not move a function that needs FXSR into one for an unknown processor.
     */
    private static boolean isKnownOnX64(String cpu, LlvmModule like, LlvmContext context, TargetMachine machine)
            throws LlvmException {
        if (!CPU_NAME.matcher(cpu).matches()) {
            return false;
        }
        LlvmModule probe = context.parse("""
                define internal void @callee() "target-cpu"="%1$s" "target-features"="+64bit,+fxsr" { ret void }
                define void @caller() "target-cpu"="%1$s" "target-features"="+64bit" {
                  call void @callee()
                  ret void
                }
                """.formatted(cpu).getBytes(UTF_8));
        probe.setTriple(like.triple());
        probe.setDataLayout(like.dataLayout());
        machine.runPasses(probe, "cgscc(inline),globaldce");
        return probe.function("callee") == null;
    }

    /**
     * Whether a function means the same on any processor of its machine. Features decide how wide values are passed,
     * and whether they can be atomic without a lock.
     */
    static boolean isPortable(Global function) {
        return !function.hasWideSignature() && function.instructions().stream().noneMatch(Processor::needsFeatures);
    }

    private static boolean needsFeatures(Value instruction) {
        Value callee = instruction.callee();
        if (callee instanceof Global global && global.isIntrinsic()) {
            return MACHINE_INTRINSIC.matcher(global.name()).matches();
        }
        if (callee == null && !instruction.isAtomicAccess()) {
            return false;
        }
        List<Value> operands = instruction.operands();
        return instruction.hasWideType()
                || operands.stream().anyMatch(operand -> operand.isInlineAssembly() || operand.hasWideType());
    }

    private static boolean isX64(LlvmModule module) {
        return Abi.machineOf(module.triple()).equals("x86_64");
    }
}
