package dev.tenon.platform.ir;

import dev.tenon.core.Problem;
import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.LlvmModule;
import dev.tenon.host.llvm.Value;
import java.util.List;

/** Deals with the tests of a pointer's type that clang leaves to a linker that sees the whole program. */
final class TypeTests {
    private static final List<String> INTRINSICS =
            List.of("llvm.type.test", "llvm.public.type.test", "llvm.type.checked.load");

    private TypeTests() {}

    /** Drops the hints of -fwhole-program-vtables. A test that guards something is refused, not silently passed. */
    static void drop(LlvmModule module) throws CompileFailure {
        for (String name : INTRINSICS) {
            Global intrinsic = module.function(name);
            for (Value test : intrinsic == null ? List.<Value>of() : intrinsic.users()) {
                if (!test.users().stream().allMatch(TypeTests::isHint)) {
                    throw new CompileFailure(
                            Problem.Kind.UNSUPPORTED,
                            name + " needs a link of the whole program"
                                    + "\ncompile without -fsanitize=cfi and -fvirtual-function-elimination");
                }
                test.foldToTrue();
            }
        }
    }

    private static boolean isHint(Value user) {
        return isAssumption(user)
                || (user.passesOperandOn() && user.users().stream().allMatch(TypeTests::isAssumption));
    }

    private static boolean isAssumption(Value user) {
        return user.callee() instanceof Global callee && callee.name().equals("llvm.assume");
    }
}
