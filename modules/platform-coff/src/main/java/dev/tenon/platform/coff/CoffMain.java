package dev.tenon.platform.coff;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.host.Executor;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.exec.ProgramRunner;
import dev.tenon.platform.coff.link.CoffLibrary;
import dev.tenon.platform.coff.read.LinkerOptions;
import dev.tenon.platform.coff.runtime.CoffSystem;
import java.util.Map;

/** Where a COFF program is entered, and with how much stack, as its names and directives say. */
record CoffMain(Executor executor, CoffSystem system, boolean wide, long stackSize) implements ProgramRunner.Entry {
    static void run(Library library, CoffLibrary image, Execution execution, CoffSystem system) {
        long stackSize = 0;
        for (Map.Entry<BatchUnit, LinkerOptions> unit : image.directives().entrySet()) {
            String entry = unit.getValue().entry();
            if (!entry.isEmpty() && !entry.endsWith("mainCRTStartup")) {
                throw unit.getKey()
                        .origin()
                        .error(
                                Problem.Kind.UNSUPPORTED,
                                "asks to be entered at '" + entry + "', without the C runtime");
            }
            stackSize = Math.max(stackSize, unit.getValue().stackSize());
        }
        boolean wide = !execution.session().offers(library, "main")
                && execution.session().offers(library, "wmain");
        execution.program().run(library, new CoffMain(execution.executor(), system, wide, stackSize));
    }

    @Override
    public String name() {
        return wide ? "wmain" : "main";
    }

    @Override
    public long callable(long function) {
        return executor.call(system.helper("win64_adapt_main"), function, wide ? 1 : 0, 0, 0);
    }
}
