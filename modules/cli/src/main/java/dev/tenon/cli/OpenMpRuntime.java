package dev.tenon.cli;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;

/** Chooses what {@code -fopenmp} links. Natively that depends on the compiler, and here no compiler need take part. */
final class OpenMpRuntime {
    private static final String LLVM = "omp";
    private static final String GNU = "gomp";

    private OpenMpRuntime() {}

    /**
     * The name for {@code -l}, by what a trial link of the line so far lacks. LLVM's runtime also has gcc's entry points, so
     * it serves a mix. The compiler decides only if nothing calls either's own.
     */
    static String neededBy(Library program, boolean compilerIsClang) {
        String runtime = compilerIsClang ? LLVM : GNU;
        try {
            program.check();
        } catch (LinkException e) {
            // The link itself reports whatever else is wrong.
            for (Problem problem : e.problems()) {
                if (problem.symbol().startsWith("__kmpc_") || problem.symbol().startsWith("kmp_")) {
                    return LLVM;
                } else if (problem.symbol().startsWith("GOMP_")
                        || problem.symbol().startsWith("GOACC_")) {
                    runtime = GNU;
                }
            }
        }
        return runtime;
    }
}
