package dev.tenon.tests.api;

import dev.tenon.tests.app.Natives;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandles;
import java.lang.ref.PhantomReference;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An application in a class loader of its own, as a server would deploy it. */
final class Deployment {
    /** For C and C++: {@code NATIVE(next)} is the function behind {@link Natives#next}. */
    static final String JNI = """
            #include <jni.h>
            #include <stdio.h>
            #define NATIVES "dev/tenon/tests/app/Natives"
            #define NATIVE(name) API JNIEXPORT jint Java_dev_tenon_tests_app_Natives_##name(JNIEnv *env, jclass owner)
            #define ON_LOAD API JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved)
            #define ON_UNLOAD API JNIEXPORT void JNI_OnUnload(JavaVM *vm, void *reserved)
            """;

    static final String[] JNI_FLAGS = {
        "-fPIC",
        "-I" + System.getProperty("java.home") + "/include",
        "-I" + System.getProperty("java.home") + "/include/linux"
    };

    /** Each loader would open and search these for nothing. */
    private static final Pattern TEST_TOOLS =
            Pattern.compile("junit|jqwik|assertj|byte-buddy|opentest|apiguardian|japicmp|javassist|guava");

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private URLClassLoader loader;

    private Deployment(URLClassLoader loader) {
        this.loader = loader;
    }

    /** Has its own copy of everything, Tenon too. */
    static Deployment withOwnTenon() {
        return new Deployment(new URLClassLoader(classPath(), ClassLoader.getPlatformClassLoader()));
    }

    /** Has its own copy of the package of {@link Natives}, and shares the rest. */
    static Deployment sharingTenon() {
        return sharing(ClassLoader.getSystemClassLoader());
    }

    /** An application that uses this one's Tenon. */
    Deployment newTenant() {
        return sharing(loader);
    }

    private static Deployment sharing(ClassLoader parent) {
        return new Deployment(new URLClassLoader(classPath(), new ClassLoader(parent) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.startsWith("dev.tenon.tests.app.")) {
                    throw new ClassNotFoundException(name);
                }
                return super.loadClass(name, resolve);
            }
        }));
    }

    private static URL[] classPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !TEST_TOOLS.matcher(new File(entry).getName()).lookingAt())
                .map(Deployment::urlOf)
                .toArray(URL[]::new);
    }

    private static URL urlOf(String entry) {
        try {
            return Path.of(entry).toUri().toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Calls a static method in this deployment's copy of a class. */
    Object call(Class<?> type, String name, Object... arguments) {
        try {
            for (Method method : loader.loadClass(type.getName()).getMethods()) {
                if (method.getName().equals(name)) {
                    return method.invoke(null, arguments);
                }
            }
            throw new NoSuchMethodException(name);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw new IllegalStateException(e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    MethodHandles.Lookup lookup() {
        return (MethodHandles.Lookup) call(Natives.class, "lookup");
    }

    SymbolLookup names() {
        return (SymbolLookup) call(Natives.class, "loaderLookup");
    }

    int next() {
        return (int) call(Natives.class, "next");
    }

    /** Drops the class loader, and waits until it has been collected. */
    void undeploy() throws Exception {
        PhantomReference<ClassLoader> gone = release();
        await("the class loader to be collected", () -> {
            System.gc();
            return gone.refersTo(null);
        });
    }

    private PhantomReference<ClassLoader> release() throws IOException {
        PhantomReference<ClassLoader> gone = new PhantomReference<>(loader, null);
        loader.close();
        loader = null;
        return gone;
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        long start = System.nanoTime();
        while (!condition.call()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("waited in vain for " + what);
            }
            Thread.sleep(1);
        }
    }
}
