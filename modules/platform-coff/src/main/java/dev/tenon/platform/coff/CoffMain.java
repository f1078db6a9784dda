package dev.tenon.platform.coff;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.Origin;
import dev.tenon.host.NativeHost;
import dev.tenon.jitlink.Linkage;
import dev.tenon.jitlink.LinkingPlatform;
import dev.tenon.jitlink.link.LibraryState;
import dev.tenon.jitlink.run.ProgramRunner;
import dev.tenon.jitlink.x86_64.X86;
import dev.tenon.platform.coff.link.CoffLibrary;
import dev.tenon.platform.coff.link.LinkerDefinedNames;
import dev.tenon.platform.coff.read.Coff;
import dev.tenon.platform.coff.read.IrDefinitions;
import dev.tenon.platform.coff.read.LinkerOptions;
import dev.tenon.platform.coff.read.PrivateNames;
import dev.tenon.platform.coff.runtime.CoffSystem;
import dev.tenon.platform.coff.runtime.WindowsNames;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import dev.tenon.jitlink.link.LinkContext;

/** Where a COFF program is entered, and with how much stack, as its names and directives say. */
record CoffMain(NativeHost host, CoffSystem system, boolean wide, long stackSize)
            implements ProgramRunner.Entry {
static CoffMain of(Library library, CoffLibrary image, LinkContext context, CoffSystem system) {
long stackSize = 0;
        for (Map.Entry<BatchUnit, LinkerOptions> unit :
                image.directives().entrySet()) {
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
        boolean wide = !context.session().offers(library, "main")
                && context.session().offers(library, "wmain");
        return new CoffMain(context.host(), system, wide, stackSize);
}

        @Override
        public String name() {
            return wide ? "wmain" : "main";
        }

        @Override
        public long callable(long function) {
            return host.call(system.helper("win64_adapt_main"), function, wide ? 1 : 0, 0, 0);
        }
    }
