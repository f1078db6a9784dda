package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Unit;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A header is edited, and its users are closed and added again one at a time. */
class EditedHeaderTest extends SessionFixture {
    private static final int USERS = 3;
    private static final String SOURCE = """
            #define OUT_OF_LINE __attribute__((noinline))
            template <class T> T *opaque(T *pointer) { T *volatile hidden = pointer; return hidden; }

            OUT_OF_LINE inline int function() { volatile int version = VERSION; return version; }
            OUT_OF_LINE inline int unchanged_caller() { return function(); }
            template <class T> OUT_OF_LINE T instance() { volatile T version = VERSION; return version; }
            struct Shape { virtual int version() { return VERSION; } };
            // Mach-O has no COMDAT groups, and only a mangled name tells an inline variable from a weak one.
            inline namespace header {
            inline constexpr int changed[] = {VERSION, 0};
            inline constexpr int (*table[])() = {function};
            inline constexpr int unchanged[] = {1, 2, 3};
            inline int variable;
            }
            OUT_OF_LINE inline int count() { static int calls; return VERSION ? ++calls : 0; }

            extern "C" int user_AAAAAAAA(int question) {
                Shape shape;
                switch (question) {
                    case 0: return function();
                    case 1: return unchanged_caller();
                    case 2: return instance<int>();
                    case 3: return opaque(&shape)->version();
                    case 4: return *opaque(changed);
                    case 5: return (*opaque(table))();
                    case 6: return (long long)opaque(unchanged);
                    case 7: return ++variable;
                    default: return count();
                }
            }
            """;

    /** In the order of the source's cases. */
    private enum Question {
        FUNCTION,
        UNCHANGED_CALLER,
        TEMPLATE_INSTANCE,
        VIRTUAL_FUNCTION,
        CHANGED_CONSTANT,
        CONSTANT_THAT_POINTS_TO_A_FUNCTION,
        ADDRESS_OF_UNCHANGED_CONSTANT,
        VARIABLE,
        STATIC
    }

    @ParameterizedTest
    @CsvSource({
        "g++, -O0",
        "g++, -O2",
        "clang-22, -O2",
        "clang-22, -O0 --target=x86_64-apple-macos11",
        "clang-22, -O2 --target=x86_64-apple-macos11",
        "clang-22, -O0 --target=x86_64-pc-windows-msvc",
        "clang-22, -O2 --target=x86_64-w64-windows-gnu"
    })
    void eachUnitRunsItsOwnCodeOnSharedVariables(String compiler, String flags) throws Throwable {
        List<Template> versions = new ArrayList<>();
        for (int version = 1; version <= 3; version++) {
            String all = flags + " -std=c++17 -fno-rtti -fno-exceptions -DVERSION=" + version;
            versions.add(new Template(shop.compile(compiler, "user.cpp", SOURCE, all.split(" "))));
        }
        for (List<Integer> order : List.of(List.of(0, 1, 2), List.of(2, 1, 0), List.of(1, 0, 2))) {
            try (Library edited = session.newLibrary("edited")) {
                new Swaps(edited, versions).run(order);
            }
        }
    }

    private static final class Swaps {
        private final Library edited;
        private final List<Template> versions;
        private final Unit[] units = new Unit[USERS];
        private final int[] versionOf = new int[USERS];
        private int address;
        private int calls;

        Swaps(Library edited, List<Template> versions) {
            this.edited = edited;
            this.versions = versions;
        }

        void run(List<Integer> order) throws Throwable {
            for (int user = 0; user < USERS; user++) {
                add(user, 1);
            }
            address = ask(0, Question.ADDRESS_OF_UNCHANGED_CONSTANT);
            askEveryone();
            for (int version = 2; version <= versions.size(); version++) {
                for (int user : order) {
                    units[user].close();
                    add(user, version);
                    askEveryone();
                }
            }
        }

        private void add(int user, int version) {
            units[user] =
                    edited.add("user" + user + ".o", versions.get(version - 1).with(user));
            versionOf[user] = version;
        }

        private void askEveryone() throws Throwable {
            for (int user = 0; user < USERS; user++) {
                calls++;
                for (Question question : Question.values()) {
                    int expected = switch (question) {
                        case ADDRESS_OF_UNCHANGED_CONSTANT -> address;
                        case VARIABLE, STATIC -> calls;
                        default -> versionOf[user];
                    };
                    assertThat(ask(user, question))
                            .as("%s of user %d, with versions %s", question, user, Arrays.toString(versionOf))
                            .isEqualTo(expected);
                }
            }
        }

        @SuppressWarnings("EnumOrdinal")
        private int ask(int user, Question question) throws Throwable {
            MemorySegment function = edited.findOrThrow(Template.name("user_", user));
            return (int) edited.downcall(function, Upcalls.INT_OF_INT).invokeExact(question.ordinal());
        }
    }
}
