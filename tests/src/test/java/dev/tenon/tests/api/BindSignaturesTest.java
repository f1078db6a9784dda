package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Problem;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Binds random signatures in each format, as objects and as IR. */
class BindSignaturesTest extends SessionFixture {
    private static final int FUNCTIONS = 16;

    private record Type(String inC, Class<?> inJava, Function<SplittableRandom, Object> any) {}

    private static final List<Type> TYPES = List.of(
            new Type("_Bool", boolean.class, SplittableRandom::nextBoolean),
            new Type("signed char", byte.class, random -> (byte) random.nextInt()),
            new Type("short", short.class, random -> (short) random.nextInt()),
            new Type("unsigned short", char.class, random -> (char) random.nextInt()),
            new Type("int", int.class, SplittableRandom::nextInt),
            new Type("long long", long.class, random -> random.nextLong() >> 16),
            new Type("float", float.class, random -> (float) random.nextInt(1000)),
            new Type("double", double.class, random -> (double) random.nextInt()));

    /** Notes a sum in which each argument has its own weight, and returns one of them. */
    private record Signature(String name, List<Type> parameters, int returned) {
        String inC() {
            List<String> declared = new ArrayList<>();
            StringBuilder sum = new StringBuilder("0");
            for (int i = 0; i < parameters.size(); i++) {
                declared.add(parameters.get(i).inC + " p" + i);
                sum.append(" + ").append(i + 1).append(" * (long long)p").append(i);
            }
            return "%s %s(%s) { last = %s; return p%d; }\n"
                    .formatted(parameters.get(returned).inC, name, String.join(", ", declared), sum, returned);
        }

        MethodType inJava() {
            return MethodType.methodType(
                    parameters.get(returned).inJava,
                    parameters.stream().<Class<?>>map(Type::inJava).toList());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "x86_64-linux-gnu, -fPIC",
        "x86_64-apple-macos13, -fPIC",
        "x86_64-apple-macos13, -flto",
        "x86_64-pc-windows-msvc, -g0",
        "x86_64-pc-windows-msvc, -flto"
    })
    void everyArgumentArrives(String target, String flag) throws ReflectiveOperationException {
        SplittableRandom random = new SplittableRandom(target.hashCode() + flag.hashCode());
        List<Signature> signatures = new ArrayList<>();
        StringBuilder source = new StringBuilder("static long long last; long long sum(void) { return last; }\n");
        for (int i = 0; i < FUNCTIONS; i++) {
            List<Type> parameters = random.ints(1 + random.nextInt(24), i % 2 * 4, TYPES.size())
                    .mapToObj(TYPES::get)
                    .toList();
            signatures.add(new Signature("f" + i, parameters, random.nextInt(parameters.size())));
            source.append(signatures.getLast().inC());
        }
        library.add(shop.compile("clang-22", "all.c", source.toString(), "--target=" + target, "-O2", flag));
        Class<?> type = interfaceOf(signatures);
        Object bound = library.bind(type);
        LongSupplier sum = library.bind(LongSupplier.class, "sum");
        for (Signature signature : signatures) {
            Object[] arguments = signature.parameters.stream()
                    .map(each -> each.any.apply(random))
                    .toArray();
            Method method = type.getMethod(signature.name, signature.inJava().parameterArray());
            assertThat(method.invoke(bound, arguments)).as(signature.inC()).isEqualTo(arguments[signature.returned]);
            assertThat(sum.getAsLong())
                    .as(signature.inC())
                    .isEqualTo(IntStream.range(0, arguments.length)
                            .mapToLong(i -> (i + 1) * valueOf(arguments[i]))
                            .sum());
        }
        if (flag.equals("-flto")) {
            assertFails(Problem.Kind.UNSUPPORTED, () -> library.bind(IntSupplier.class, "sum"));
        }
    }

    private static long valueOf(Object argument) {
        return switch (argument) {
            case Boolean truth -> truth ? 1 : 0;
            case Character unit -> unit;
            default -> ((Number) argument).longValue();
        };
    }

    private static Class<?> interfaceOf(List<Signature> signatures) {
        int flags = ClassFile.ACC_PUBLIC | ClassFile.ACC_ABSTRACT;
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Generated"), builder -> {
            builder.withFlags(flags | ClassFile.ACC_INTERFACE);
            for (Signature signature : signatures) {
                builder.withMethod(
                        signature.name, signature.inJava().describeConstable().orElseThrow(), flags, _ -> {});
            }
        });
        return new ClassLoader(null) {
            final Class<?> defined = defineClass(null, bytes, 0, bytes.length);
        }.defined;
    }
}
