package dev.tenon.platform.coff.runtime;

/** The functions in {@code native-stubs} that are there for Java's use. Each system has its own, under the same names. */
public interface Win64Helpers {
    /** Links and starts one. No lock may be held. */
    long helper(String name);
}
