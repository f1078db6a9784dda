package dev.tenon.tests.agent;

import static dev.tenon.tests.agent.AgentFixture.AGENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Published jars, unchanged, where the temporary folder and home are mounted noexec. */
class PublishedLibrariesTest {
    private static final String PROGRAM = """
            import com.github.luben.zstd.Zstd;
            import com.sun.jna.*;
            import io.netty.bootstrap.*;
            import io.netty.buffer.*;
            import io.netty.channel.*;
            import io.netty.channel.epoll.*;
            import java.net.*;
            import java.nio.file.*;
            import java.security.*;
            import java.sql.*;
            import java.util.*;
            import java.util.concurrent.*;
            import net.jpountz.lz4.*;
            import org.rocksdb.*;

            public class Work {
                static final byte[] TEXT = "mortise and tenon ".repeat(1000).getBytes();

                public static void main(String[] names) throws Exception {
                    for (String name : names) {
                        try {
                            System.out.println(name + " " + Work.class.getDeclaredMethod(name).invoke(null));
                        } catch (java.lang.reflect.InvocationTargetException e) {
                            System.out.println(name + " fails");
                            e.getCause().printStackTrace();
                        }
                    }
                }

                static Object rocksdb() throws Exception {
                    RocksDB.loadLibrary();
                    String folder = Files.createTempDirectory("rocks").toString();
                    try (Options options = new Options().setCreateIfMissing(true)) {
                        try (RocksDB db = RocksDB.open(options, folder)) {
                            for (int i = 0; i < 1000; i++) db.put(("k" + i).getBytes(), ("v" + i * i).getBytes());
                            db.compactRange();
                        }
                        try (RocksDB db = RocksDB.open(options, folder)) {
                            return new String(db.get("k12".getBytes()));
                        }
                    }
                }

                static Object netty() throws Exception {
                    Epoll.ensureAvailability();
                    EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory());
                    try {
                        Channel server = new ServerBootstrap().group(group).channel(EpollServerSocketChannel.class)
                                .childHandler(new ChannelInboundHandlerAdapter() {
                                    public void channelRead(ChannelHandlerContext context, Object bytes) {
                                        context.writeAndFlush(bytes);
                                    }
                                })
                                .bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
                        try (Socket client = new Socket()) {
                            client.connect(server.localAddress());
                            client.getOutputStream().write("echo".getBytes());
                            return new String(client.getInputStream().readNBytes(4));
                        }
                    } finally {
                        group.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
                    }
                }

                static Object sqlite() throws Exception {
                    return query("jdbc:sqlite::memory:");
                }

                static Object duckdb() throws Exception {
                    return query("jdbc:duckdb:");
                }

                /** DuckDB reports the error through a C++ exception. */
                static Object query(String url) throws Exception {
                    try (Connection db = DriverManager.getConnection(url)) {
                        db.createStatement().execute("create table t (x int)");
                        db.createStatement().execute("insert into t values (20), (22)");
                        try {
                            return db.createStatement().execute("select absent from t");
                        } catch (SQLException expected) {
                            ResultSet sum = db.createStatement().executeQuery("select sum(x) from t");
                            return sum.next() ? sum.getInt(1) : null;
                        }
                    }
                }

                public interface C extends Library {
                    interface Order extends Callback { int invoke(Pointer a, Pointer b); }
                    void qsort(int[] values, long count, long size, Order order);
                }

                static Object jna() {
                    int[] values = {3, 1, 2};
                    com.sun.jna.Native.load("c", C.class).qsort(values, 3, 4, (a, b) -> a.getInt(0) - b.getInt(0));
                    return Arrays.toString(values);
                }

                static Object lz4() {
                    LZ4Factory jni = LZ4Factory.nativeInstance();
                    byte[] packed = jni.fastCompressor().compress(TEXT);
                    byte[] back = jni.safeDecompressor().decompress(packed, TEXT.length);
                    return jni.fastCompressor() + " " + (packed.length < 500 && Arrays.equals(back, TEXT));
                }

                static Object zstd() {
                    byte[] packed = Zstd.compress(TEXT);
                    return packed.length < 500 && Arrays.equals(Zstd.decompress(packed, TEXT.length), TEXT);
                }

                /** Its loader asks whether the file is executable. */
                static Object conscrypt() throws Exception {
                    MessageDigest digest = MessageDigest.getInstance("SHA-256", org.conscrypt.Conscrypt.newProvider());
                    return Arrays.equals(digest.digest(TEXT), MessageDigest.getInstance("SHA-256").digest(TEXT));
                }
            }
            """;

    private static final String LIBRARIES = "rocksdb netty sqlite duckdb jna lz4 zstd conscrypt";

    private static Workshop shop;
    private static String classPath;

    @BeforeAll
    static void compile(@TempDir Path folder) throws IOException {
        shop = new Workshop(folder);
        try (Stream<Path> jars = Files.list(Workshop.ROOT.resolve("tests/target/published"))) {
            classPath = jars.map(Path::toString).collect(Collectors.joining(":", ".:", ""));
        }
        String source = shop.write("Work.java", PROGRAM).toString();
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "-cp", classPath, source))
                .isZero();
    }

    private static Outcome work(String option) {
        Stream<String> jvm =
                Stream.of(option, "--enable-native-access=ALL-UNNAMED", "-Xmx96m", "-cp", classPath, "Work");
        return AgentFixture.java(
                shop, Stream.concat(jvm, Stream.of(LIBRARIES.split(" "))).toArray(String[]::new));
    }

    @Test
    void eachDoesRealWork() {
        Outcome outcome = work(AGENT);
        assertThat(outcome.output()).as(outcome.err()).isEqualTo("""
                rocksdb v144
                netty echo
                sqlite 42
                duckdb 42
                jna [1, 2, 3]
                lz4 LZ4JNICompressor true
                zstd true
                conscrypt true
                """);
    }

    @Test
    void noneWorksWithoutTheAgent() {
        assertThat(work("-Dno.agent").output()).isEqualTo((LIBRARIES + " ").replace(" ", " fails\n"));
    }
}
