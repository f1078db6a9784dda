package dev.tenon.tests.faults;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeElement;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * Makes Tenon run out of memory at an allocation of the test's choice. A real heap does so only where what is live grows, and
 * leaves most places untried.
 */
public final class FailingHeap {
    /** The methods of the JDK's collections that may allocate. */
    private static final String ALLOCATING =
            "add|addAll|addFirst|push|put|putIfAbsent|computeIfAbsent|copyOf|iterator|stream|toArray|reversed|subList";

    private static Thread victim;
    private static long allowed;
    private static long failuresLeft;
    private static StackTraceElement[] firstFailure;

    private FailingHeap() {}

    /** Lets this thread make so many allocations, and fails so many of the next. */
    static void arm(long allocations, long failures) {
        allowed = allocations;
        failuresLeft = failures;
        firstFailure = null;
        victim = Thread.currentThread();
    }

    /** Returns where the first allocation failed, or null if none did. */
    static StackTraceElement[] disarm() {
        victim = null;
        return firstFailure;
    }

    /** Called before each allocation. */
    public static void allocate() {
        if (Thread.currentThread().equals(victim) && allowed-- <= 0 && failuresLeft-- > 0) {
            firstFailure = firstFailure == null ? new Throwable().getStackTrace() : firstFailure;
            throw new OutOfMemoryError("injected");
        }
    }

    /** Writes a jar's classes to a folder, with the calls of {@link #allocate} put in. */
    static void instrument(Path jar, Path folder) throws IOException {
        ClassDesc self = ClassDesc.of(FailingHeap.class.getName());
        // A class whose initializer fails is lost for good, whatever Tenon does.
        ClassTransform transform = ClassTransform.transformingMethodBodies(
                method -> !method.methodName().equalsString("<clinit>"), (code, element) -> {
                    if (allocates(element)) {
                        code.invokestatic(self, "allocate", ConstantDescs.MTD_void);
                    }
                    code.with(element);
                });
        try (JarFile classes = new JarFile(jar.toFile())) {
            for (JarEntry entry : classes.stream()
                    .filter(entry -> entry.getName().matches("dev/.*\\.class"))
                    .toList()) {
                Path file = folder.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                ClassFile context = ClassFile.of();
                Files.write(
                        file,
                        context.transformClass(
                                context.parse(classes.getInputStream(entry).readAllBytes()), transform));
            }
        }
    }

    private static boolean allocates(CodeElement element) {
        return switch (element) {
            case NewObjectInstruction _, NewPrimitiveArrayInstruction _, NewReferenceArrayInstruction _ -> true;
            case InvokeDynamicInstruction _ -> true;
            case InvokeInstruction call ->
                call.owner().asInternalName().matches("java/util/\\w+")
                        && call.name().stringValue().matches(ALLOCATING);
            default -> false;
        };
    }
}
