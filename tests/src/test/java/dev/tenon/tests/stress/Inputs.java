package dev.tenon.tests.stress;

import dev.tenon.core.InputOption;
import dev.tenon.core.Symbol;
import dev.tenon.core.spi.Responsibility;
import dev.tenon.core.spi.UnitSource;
import dev.tenon.tests.api.Template;
import dev.tenon.tests.support.Workshop;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Compiles a few templates, and makes the input of any {@link Piece} from them. */
final class Inputs {
    private static final int NOBODY = 99_999_999;

    /** The marks stand for the piece's id, its callee's id and its version. */
    private static final String SOURCE = """
            extern "C" {
            int report(int event, int id, long subject), sched_yield(), atoi(const char *), f_BBBBBBBB(int);
            void *dlsym(void *, const char *);
            }
            enum { STARTED, STOPPED, STOPPED_UNDER_A_CALL, CALLED_WHILE_NOT_STARTED, CALL_BACK };
            static int number(const char *digits) { asm("" : "+r"(digits)); return atoi(digits); }

            namespace {
            struct State {
                int id, calls = 0;
                volatile bool alive = true;
                State(int id) : id(id) {
            #if THROWING
                    throw id;
            #endif
                    report(STARTED, id, (long)this);
                }
                ~State() {
                    alive = false;
                    report(__atomic_load_n(&calls, __ATOMIC_SEQ_CST) ? STOPPED_UNDER_A_CALL : STOPPED, id, (long)this);
                }
            };
            #if !PLAIN
            State state(number("AAAAAAAA"));
            #endif
            }

            struct Common {
                volatile bool alive = true;
                Common() { report(STARTED, 0, (long)this); }
                ~Common() { alive = false; report(STOPPED, 0, (long)this); }
            };
            __attribute__((noinline)) inline Common &common() { static Common one; return one; }

            static int next(int x) {
            #if DLSYM
                auto callee = (int (*)(int))dlsym(0, "f_BBBBBBBB");
                return callee ? callee(x) : -1;
            #elif UPCALL
                return report(CALL_BACK, number("AAAAAAAA"), x);
            #elif SHARED
                return x;
            #else
                return f_BBBBBBBB(x);
            #endif
            }

            extern "C" int FUNCTION(int x) {
                int id = number("AAAAAAAA");
            #if !PLAIN
                __atomic_add_fetch(&state.calls, 1, __ATOMIC_SEQ_CST);
            #endif
                if (x % 4 == 0) sched_yield();
                int inner = next(x);
            #if INLINE
                if (!common().alive) report(CALLED_WHILE_NOT_STARTED, id, 0);
            #endif
            #if !PLAIN
                if (!state.alive) report(CALLED_WHILE_NOT_STARTED, id, 0);
                __atomic_sub_fetch(&state.calls, 1, __ATOMIC_SEQ_CST);
            #endif
                return inner < 0 ? inner : inner + id;
            }

            #if !SHARED
            extern "C" int version_AAAAAAAA() { return number("CCCCCCCC"); }
            #endif
            """;

    @SuppressWarnings("InlineFormatString")
    private static final String IR = """
            declare i32 @%2$s(i32)
            define i32 @%1$s(i32 %%x) {
              %%inner = call i32 @%2$s(i32 %%x)
              %%missing = icmp slt i32 %%inner, 0
              %%sum = add i32 %%inner, %3$d
              %%result = select i1 %%missing, i32 %%inner, i32 %%sum
              ret i32 %%result
            }
            """;

    private final Map<Piece.Kind, Template> special = new EnumMap<>(Piece.Kind.class);
    private final Template object;

    Inputs(Workshop shop) {
        Path ordinary = compile(shop, "OBJECT");
        object = new Template(ordinary);
        special.put(Piece.Kind.MEMBER, new Template(shop.archive("libpiece.a", ordinary)));
        special.put(Piece.Kind.LAZY_MEMBER, special.get(Piece.Kind.MEMBER));
        special.put(Piece.Kind.PLAIN, new Template(compile(shop, "PLAIN")));
        special.put(Piece.Kind.INLINE_STATIC, new Template(compile(shop, "INLINE")));
        special.put(Piece.Kind.DLSYM, new Template(compile(shop, "DLSYM")));
        special.put(Piece.Kind.UPCALL, new Template(compile(shop, "UPCALL")));
        special.put(Piece.Kind.THROWING, new Template(compile(shop, "THROWING")));
        shop.shell("g++ -shared -Wl,--as-needed -o libpiece.so " + compile(shop, "SHARED"))
                .output();
        special.put(Piece.Kind.SHARED_LIBRARY, new Template(shop.path("libpiece.so")));
    }

    private static Path compile(Workshop shop, String variant) {
        String function = variant.equals("SHARED") ? "shared" : "f_AAAAAAAA";
        return shop.cxx(variant, SOURCE, "-fPIC", "-D" + variant, "-DFUNCTION=" + function);
    }

    static String versionFunction(Piece piece) {
        return Template.name("version_", piece.id);
    }

    byte[] bytesOf(Piece piece, int version) {
        int callee = piece.kind == Piece.Kind.UNDEFINED ? NOBODY : piece.callee == null ? 0 : piece.callee.id;
        if (piece.kind == Piece.Kind.IR || piece.kind == Piece.Kind.LAZY_IR) {
            return IR.formatted(piece.function(), Template.name("f_", callee), piece.id)
                    .getBytes(StandardCharsets.UTF_8);
        }
        return special.getOrDefault(piece.kind, object).with(piece.id, callee, version);
    }

    void add(Piece piece) {
        String name = "piece" + piece.id;
        byte[] bytes = bytesOf(piece, 0);
        piece.unit = switch (piece.kind) {
            case LAZY, LAZY_MEMBER -> piece.library.add(name, bytes, InputOption.LAZY);
            case IR -> piece.library.add(name + ".ll", bytes);
            case LAZY_IR -> piece.library.add(name + ".ll", bytes, InputOption.LAZY);
            case REPLACEABLE -> piece.library.addReplaceable(name, bytes);
            case GENERATED -> piece.library.add(new SlowSource(piece));
            default -> piece.library.add(name, bytes);
        };
    }

    private final class SlowSource implements UnitSource {
        private final Piece piece;

        SlowSource(Piece piece) {
            this.piece = piece;
        }

        @Override
        public String name() {
            return "piece" + piece.id;
        }

        @Override
        public Map<String, Symbol.Kind> symbols() {
            return Map.of(piece.function(), Symbol.Kind.FUNCTION);
        }

        @Override
        public void produce(Responsibility owed) {
            LockSupport.parkNanos(500_000);
            Faults.maybeThrow(piece.library);
            owed.supplyObject(bytesOf(piece, 0));
        }
    }
}
