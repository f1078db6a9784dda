package dev.tenon.tests.release;

import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which of Tenon's classes name which, as the jars have it. A class is its path below {@code dev/tenon}, and includes its
 * nested classes. The public API's sealed types are left out, since they have to name what implements them; so is {@code
 * Inspection}, whose factories name what does their work.
 */
record ClassGraph(Map<String, Set<String>> uses) {
    private static final Pattern CLASS_NAME = Pattern.compile("dev/tenon/([a-z0-9_/]+/[A-Z]\\w*)");

    static ClassGraph ofTheJars() throws IOException {
        ClassGraph graph = new ClassGraph(new TreeMap<>());
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(Workshop.IMAGE.resolveSibling("jars"), "tenon-*")) {
            for (Path path : jars) {
                try (JarFile jar = new JarFile(path.toFile())) {
                    for (JarEntry entry : jar.stream()
                            .filter(entry -> entry.getName().matches("dev/.*/[A-Z].*\\.class"))
                            .toList()) {
                        graph.note(
                                ClassFile.of().parse(jar.getInputStream(entry).readAllBytes()));
                    }
                }
            }
        }
        return graph;
    }

    private void note(ClassModel type) {
        String name = type.thisClass()
                .asInternalName()
                .substring("dev/tenon/".length())
                .replaceFirst("\\$.*", "");
        boolean namesItsImplementation =
                type.findAttribute(Attributes.permittedSubclasses()).isPresent() || name.endsWith("/Inspection");
        if (packageOf(name).matches("core|core/spi") && namesItsImplementation) {
            return;
        }
        Set<String> used = uses.computeIfAbsent(name, _ -> new TreeSet<>());
        for (PoolEntry constant : type.constantPool()) {
            Matcher other = CLASS_NAME.matcher(constant instanceof Utf8Entry text ? text.stringValue() : "");
            while (other.find()) {
                used.add(other.group(1));
            }
        }
    }

    static String packageOf(String type) {
        return type.substring(0, type.lastIndexOf('/'));
    }

    /** The classes of a class's package that it reaches, and that reach it. */
    Set<String> cycleOf(String type) {
        Predicate<String> isNeighbour = other -> packageOf(other).equals(packageOf(type));
        Set<String> cycle = reachedFrom(type, isNeighbour);
        cycle.removeIf(other -> !reachedFrom(other, isNeighbour).contains(type));
        return cycle;
    }

    private Set<String> reachedFrom(String type, Predicate<String> within) {
        Set<String> reached = new TreeSet<>(Set.of(type));
        Deque<String> work = new ArrayDeque<>(reached);
        while (!work.isEmpty()) {
            uses.getOrDefault(work.pop(), Set.of()).stream()
                    .filter(within.and(reached::add))
                    .forEach(work::push);
        }
        return reached;
    }
}
