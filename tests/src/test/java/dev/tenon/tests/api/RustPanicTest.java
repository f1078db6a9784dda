package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.UNIT_FAILED;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.core.Library;
import dev.tenon.core.NativeException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** After a guard has stopped a panic, the thread and the heap must be as after {@code catch_unwind}. */
class RustPanicTest extends SessionFixture {
    private static final String CRATE = """
            #![feature(c_unwind)]
            #![allow(stable_features)]
            use std::alloc::{GlobalAlloc, Layout, System};
            use std::panic::{panic_any, resume_unwind};
            use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

            // Its blocks are not malloc's, so only Rust can free them.
            struct Counting;
            static LIVE: AtomicI32 = AtomicI32::new(0);
            fn padded(layout: Layout) -> Layout { Layout::from_size_align(layout.size() + 128, 128).unwrap() }
            unsafe impl GlobalAlloc for Counting {
                unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
                    LIVE.fetch_add(layout.size() as i32, Relaxed);
                    System.alloc(padded(layout)).add(128)
                }
                unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
                    LIVE.fetch_sub(layout.size() as i32, Relaxed);
                    System.dealloc(block.sub(128), padded(layout))
                }
            }
            #[global_allocator] static HEAP: Counting = Counting;

            struct Bomb;
            impl Drop for Bomb { fn drop(&mut self) { panic!("in drop") } }

            #[no_mangle] pub extern "C-unwind" fn run(which: i32) -> i32 {
                let _held = vec![which; 100];
                match which {
                    -2 => { std::panic::set_hook(Box::new(|_| {})); 0 }
                    -1 => LIVE.load(Relaxed),
                    0 => std::thread::panicking() as i32,
                    1 => panic!("größe"),
                    2 => panic!("number {}", which),
                    3 => { let mut text = String::with_capacity(99); text.push('x'); resume_unwind(Box::new(text)) }
                    4 => panic_any(()),
                    5 => panic_any(7u8),
                    6 => panic_any((0xdead0000usize, 9usize)),
                    7 => panic_any((8usize, usize::MAX)),
                    8 => panic_any(vec![1u32, 2, 3]),
                    9 => panic_any(String::new()),
                    _ => panic_any(Bomb),
                }
            }

            #[cfg(at_start)] extern "C-unwind" fn start() { panic!("too {}", "early".to_uppercase()) }
            #[cfg(at_start)] #[used] #[link_section = ".init_array"] static START: extern "C-unwind" fn() = start;
            """;

    /** Debian's compiler is older than the stable "C-unwind". */
    private Path rustc(String output, String options) {
        shop.write("panics.rs", CRATE);
        shop.shell("RUSTC_BOOTSTRAP=1 rustc --edition 2021 -C opt-level=1 panics.rs -o " + output + " " + options)
                .output();
        return shop.path(output);
    }

    private static NativeException panicOf(MethodHandle run, int which) {
        NativeException panic = catchThrowableOfType(NativeException.class, () -> run.invoke(which));
        assertThat(panic.type()).isEqualTo("Rust panic");
        return panic;
    }

    private static void assertSurvivesPanics(Library rust) throws Throwable {
        MethodHandle run = rust.guardedDowncall(rust.findOrThrow("run"), FunctionDescriptor.of(JAVA_INT, JAVA_INT));
        assertThat(panicOf(run, 1)).hasMessage("Rust panic: größe");
        assertThatThrownBy(() -> rust.bind(IntUnaryOperator.class, "run").applyAsInt(1))
                .isInstanceOf(NativeException.class)
                .hasMessage("Rust panic: größe");
        assertThat((int) run.invokeExact(-2)).isZero();
        int live = (int) run.invokeExact(-1);
        assertThat(panicOf(run, 2).what()).isEqualTo("number 2");
        assertThat(panicOf(run, 3).what()).isEqualTo("x");
        for (int which = 4; which <= 9; which++) {
            assertThat(panicOf(run, which).what()).as("payload %d", which).isEmpty();
        }
        assertThat(panicOf(run, 10).getSuppressed()[0]).hasMessage("Rust panic: in drop");
        for (int i = 0; i < 10_000; i++) {
            panicOf(run, 1 + i % 3);
        }
        assertThat((int) run.invokeExact(0)).as("is still panicking").isZero();
        assertThat((int) run.invokeExact(-1)).as("bytes allocated").isEqualTo(live);
    }

    @Test
    @OwnJvm
    void strippedLibrarySurvivesItsPanics() throws Throwable {
        library.add(bytes(rustc("libpanics.so", "--crate-type cdylib -C strip=symbols")));
        assertSurvivesPanics(library);
    }

    @Test
    @OwnJvm
    void eachCopyOfAStaticLibrarySurvivesItsPanics() throws Throwable {
        Path archive = rustc("libpanics.a", "--crate-type staticlib");
        Library second = newLibrary("second");
        library.add(archive);
        second.add(archive);
        assertSurvivesPanics(library);
        assertSurvivesPanics(second);
    }

    /** Optimized as a whole, the crate is one object that calls only the C library and the unwinder. */
    @Test
    @OwnJvm
    void panicInAConstructorFailsTheLookup() {
        library.add(rustc("libpanics.a", "--crate-type staticlib -C lto --cfg at_start"));
        assertThat(assertFails(UNIT_FAILED, () -> library.find("run")))
                .hasMessageContaining("a constructor threw Rust panic: too EARLY");
    }
}
