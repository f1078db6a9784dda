package dev.tenon.core.support;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Extensions;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.Linker;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Platform;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;

/**
 * Tells a module that is absent from one whose list of services was lost when jars were put together. That takes
 * milliseconds, so it is asked only when something is missing.
 */
final class FlatJars {
    static final String HINT = "hint: merge META-INF/services, and relocate them with the packages: with Maven's shade"
            + " plugin by ServicesResourceTransformer, with Gradle's shadow plugin by mergeServiceFiles()";

    /** A provider from each list. The tools that relocate packages rewrite such names too. */
    private static final Map<String, Class<?>> SERVICES = new TreeMap<>(Map.ofEntries(
            Map.entry("dev.tenon.host.linux.LinuxHostProvider", Host.Provider.class),
            Map.entry("dev.tenon.jitlink.BatchLinker", Linker.class),
            Map.entry("dev.tenon.jitlink.archive.ArchiveFormat", InputFormat.class),
            Map.entry("dev.tenon.platform.coff.CoffPlatform", Platform.class),
            Map.entry("dev.tenon.platform.coff.read.CoffFormat", InputFormat.class),
            Map.entry("dev.tenon.platform.elf.ElfPlatform", Platform.class),
            Map.entry("dev.tenon.platform.elf.read.ElfFormat", InputFormat.class),
            Map.entry("dev.tenon.platform.ir.LlvmCompiler", Compiler.class),
            Map.entry("dev.tenon.platform.macho.MachOPlatform", Platform.class),
            Map.entry("dev.tenon.platform.macho.read.MachOFormat", InputFormat.class),
            Map.entry("dev.tenon.plugins.Registry", Extensions.class)));

    private FlatJars() {}

    static void checkMerged() {
        List<String> unlisted = SERVICES.entrySet().stream()
                .filter(known -> isPresent(known.getKey()) && !isListed(known.getKey(), known.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        if (!unlisted.isEmpty()) {
            String message = "the META-INF/services of Tenon's jars were not merged into the jar that has its classes:"
                    + " they do not list " + String.join(", ", unlisted);
            throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, message, HINT);
        }
    }

    private static boolean isPresent(String provider) {
        try {
            Class.forName(provider, false, FlatJars.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException | LinkageError _) {
            return false;
        }
    }

    private static boolean isListed(String provider, Class<?> service) {
        return ServiceLoader.load(service, FlatJars.class.getClassLoader()).stream()
                .anyMatch(listed -> listed.type().getName().equals(provider));
    }
}
