package dev.tenon.tests.bitcode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The executor needs none of Tenon in a file, and no temporary folder. */
class NestedJarTest extends IrFixture {
    @Test
    void irIsCompiledWhereTenonsClassesAndResourcesAreOnlyStreams() {
        assertThat(shop.java(List.of("-Djava.io.tmpdir=/nonexistent"), StreamLoader.class)
                        .output())
                .isEqualTo("42\n");
    }

    public static final class Application implements IntSupplier {
        @Override
        public int getAsInt() {
            try (Session session = Session.open()) {
                Library library = session.newLibrary("query");
                library.add("answer.ll", ANSWER.getBytes(UTF_8), InputOption.TIERED);
                return library.bind(IntSupplier.class, "answer").getAsInt();
            }
        }
    }

    /** Serves the class path as a launcher serves the jars inside its own: under a scheme that only it can open. */
    static final class StreamLoader extends ClassLoader {
        StreamLoader() {
            super(getPlatformClassLoader());
        }

        public static void main(String[] arguments) throws ReflectiveOperationException {
            ClassLoader loader = new StreamLoader();
            Thread.currentThread().setContextClassLoader(loader);
            Object application = loader.loadClass(Application.class.getName())
                    .getConstructor()
                    .newInstance();
            System.out.println(((IntSupplier) application).getAsInt());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream in = getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
                if (in == null) {
                    throw new ClassNotFoundException(name);
                }
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }

        @Override
        protected @Nullable URL findResource(String name) {
            URL real = getSystemResource(name);
            return real == null ? null : hide(real);
        }

        @Override
        protected Enumeration<URL> findResources(String name) throws IOException {
            return Collections.enumeration(Collections.list(getSystemResources(name)).stream()
                    .map(StreamLoader::hide)
                    .toList());
        }

        private static URL hide(URL real) {
            try {
                return URL.of(URI.create("nested:/" + real.toString().hashCode()), new URLStreamHandler() {
                    @Override
                    protected URLConnection openConnection(URL unused) throws IOException {
                        return real.openConnection();
                    }
                });
            } catch (MalformedURLException e) {
                throw new AssertionError(e);
            }
        }
    }
}
