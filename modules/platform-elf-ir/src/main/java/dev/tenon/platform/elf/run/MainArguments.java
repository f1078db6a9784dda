package dev.tenon.platform.elf.run;

import dev.tenon.core.link.SessionContext.Program;
import dev.tenon.host.NativeMemory;
import dev.tenon.platform.elf.link.LinkContext;
import java.lang.foreign.Arena;
import java.util.List;

/** What constructors and {@code main} are passed. In an embedded session that is the process's name alone. */
public final class MainArguments {
    private static final class Embedded {
        static final long VECTOR = NativeMemory.stringArray(Arena.global(), List.of(new byte[] {'j', 'a', 'v', 'a'}));
    }

    private final LinkContext context;
    private long vector;

    public MainArguments(LinkContext context) {
        this.context = context;
    }

    int count() {
        Program program = context.session().program();
        return program == null ? 1 : program.arguments().size();
    }

    synchronized long vector() {
        Program program = context.session().program();
        if (vector == 0) {
            vector = program == null ? Embedded.VECTOR : NativeMemory.stringArray(Arena.global(), program.arguments());
        }
        return vector;
    }

    long environment() {
        return NativeMemory.getLong(context.runtime().function("environ"));
    }
}
