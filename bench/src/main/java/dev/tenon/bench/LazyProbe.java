package dev.tenon.bench;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** Times a fresh session up to its tenth call into an archive of a thousand modules, all of which are referred to. */
final class LazyProbe {
    private LazyProbe() {}

    public static void main(String[] arguments) {
        boolean lazy = Boolean.getBoolean("lazy");
        long start = System.nanoTime();
        try (Session session = Session.open()) {
            Library library = session.newLibrary("modules");
            library.add(Path.of("dispatcher.o"));
            library.add(Path.of("libmodules.a"), lazy ? new InputOption[] {InputOption.LAZY} : new InputOption[0]);
            MemorySegment call = library.findOrThrow("call_module");
            for (int module = 0; module < 1000; module += 100) {
                Calls.expect(module, Calls.intToInt(call, module));
            }
            Figures.print("start", System.nanoTime() - start);
        }
    }
}
