package dev.tenon.host;

import dev.tenon.core.Library;
import java.util.List;
import java.util.Set;

/** The C runtime as an executable gets it: from the libraries' files, and with Tenon's start-up code. */
public interface ExecutableRuntime extends RuntimeSymbols {
    /** A reference to this brings in the start-up code. */
    String START = "__tenon_program";

    /** What the start-up code defines in the C library's place, so that reporting a crash does not show. */
    List<String> INTERPOSERS = List.of(
            "sigaction",
            "signal",
            "bsd_signal",
            "sysv_signal",
            "__sysv_signal",
            "sigaltstack",
            "pthread_create",
            "thrd_create");

    /** The system's dynamic loader, by the name that programs give it. */
    String loader();

    /** Whether this is the library of the start-up code. */
    boolean isStart(Library library);

    /** Whether the C library would take a program's definition of this name. */
    boolean mayTake(String name);

    /** Those of these sonames that are the runtime's, in the order of a native link. */
    List<String> librariesAmong(Set<String> sonames);

    /** The runtime's shared libraries, by their sonames. */
    interface RuntimeFiles {
        /** What stands for the address of a name; 0 if the library lacks it, or is not installed. */
        long find(String soname, String name);

        boolean isThreadLocal(long address);
    }
}
