package dev.tenon.cli;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The libraries that cc appends to a line because of the compiler's options, and of the sources on it. */
final class ImpliedLibraries {
    private static final String PARALLEL_LOOPS = "-ftree-parallelize-loops=";

    private String cxxLibrary = "stdc++";
    private @Nullable String namedOpenMp;
    private @Nullable Boolean flushesToZero;
    private boolean hasCxxSource;
    private boolean defaults = true;
    private boolean defaultCxx = true;
    private boolean openMp;
    private boolean openAcc;
    private boolean parallelLoops;
    private boolean transactions;
    private boolean llvmUnwinder;
    private boolean threads;
    private boolean fastMath;
    private boolean optimizesFast;

    boolean hasCxxSource() {
        return hasCxxSource;
    }

    void noteCxxSource() {
        hasCxxSource = true;
    }

    /** Returns whether the option is one that only chooses libraries, and so is nothing for a compilation. */
    boolean readLinkOption(String option) {
        switch (option) {
            case "-nodefaultlibs" -> defaults = false;
            case "-nostdlib++" -> defaultCxx = false;
            case "-unwindlib=libunwind", "--unwindlib=libunwind" -> llvmUnwinder = true;
            case "-unwindlib=libgcc", "--unwindlib=libgcc", "-unwindlib=platform", "--unwindlib=platform" ->
                llvmUnwinder = false;
            default -> {
                return false;
            }
        }
        return true;
    }

    void readCompilerOption(String option) {
        if (option.startsWith("-O")) {
            optimizesFast = option.equals("-Ofast");
        } else if (option.startsWith(PARALLEL_LOOPS)) {
            parallelLoops = !List.of("0", "1").contains(option.substring(PARALLEL_LOOPS.length()));
        }
        switch (option) {
            case "-pthread" -> threads = true;
            case "-fopenmp" -> chooseOpenMp(true, null);
            case "-fopenmp=libgomp", "-fopenmp=libomp", "-fopenmp=libiomp5" ->
                chooseOpenMp(true, option.substring("-fopenmp=lib".length()));
            case "-fno-openmp" -> chooseOpenMp(false, null);
            case "-fopenacc" -> openAcc = true;
            case "-fgnu-tm" -> transactions = true;
            case "-stdlib=libc++" -> cxxLibrary = "c++";
            case "-stdlib=libstdc++" -> cxxLibrary = "stdc++";
            case "-ffast-math", "-funsafe-math-optimizations", "-ffp-model=fast", "-ffp-model=aggressive" ->
                fastMath = true;
            case "-fno-fast-math", "-fno-unsafe-math-optimizations", "-ffp-model=precise", "-ffp-model=strict" ->
                fastMath = false;
            case "-mdaz-ftz" -> flushesToZero = true;
            case "-mno-daz-ftz" -> flushesToZero = false;
            default -> {}
        }
    }

    private void chooseOpenMp(boolean wanted, @Nullable String library) {
        openMp = wanted;
        namedOpenMp = library;
    }

    /** Whether the line leaves it to the objects which runtime of OpenMP is linked. */
    boolean needsOpenMp() {
        return openMp && namedOpenMp == null;
    }

    /** Whether the compiler's own helpers, libgcc.a, are linked. */
    boolean hasDefaults() {
        return defaults;
    }

    /** What would follow each {@code -l}, in order. */
    List<String> names() {
        List<String> names = new ArrayList<>();
        if (hasCxxSource && defaults) {
            names.addAll(defaultCxx ? List.of(cxxLibrary, "m") : List.of("m"));
        }
        if (namedOpenMp != null) {
            names.add(namedOpenMp);
        } else if (!openMp && (openAcc || parallelLoops)) {
            names.add("gomp");
        }
        if (transactions) {
            names.add("itm");
        }
        if (llvmUnwinder && defaults) {
            names.add("unwind");
        }
        if (threads && defaults) {
            names.add("pthread");
        }
        if (flushesToZero != null ? flushesToZero : fastMath || optimizesFast) {
            names.add(":crtfastmath.o"); // its constructor makes subnormal numbers zero
        }
        return names;
    }
}
