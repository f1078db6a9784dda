package dev.tenon.tests.app;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.util.Native;
import com.github.luben.zstd.util.ZstdVersion;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Properties;
import org.sqlite.Function;
import org.sqlite.JDBC;
import org.sqlite.SQLiteJDBCLoader;

/** Uses sqlite-jdbc and zstd-jni as they were published. */
public final class RealLibraries {
    /** A database that all connections to one copy of SQLite share, through that copy's variables. */
    private static final String SHARED = "jdbc:sqlite:file:shared?mode=memory&cache=shared";

    private static Connection keeper;

    private RealLibraries() {}

    public static void export() throws ReflectiveOperationException {
        try (Session session = Session.open()) {
            export(session, "/org/sqlite/native/Linux/x86_64/libsqlitejdbc.so");
            export(session, "/linux/amd64/libzstd-jni-" + ZstdVersion.VERSION + ".so");
        }
        Native.assumeLoaded();
        // sqlite-jdbc has no public way to say the same.
        Field extracted = SQLiteJDBCLoader.class.getDeclaredField("extracted");
        extracted.setAccessible(true);
        extracted.set(null, true);
    }

    private static void export(Session session, String resource) {
        Library library = session.newLibrary(resource);
        library.add(RealLibraries.class.getResource(resource));
        library.exportTo(MethodHandles.lookup());
    }

    public static void insert(String word) throws SQLException {
        keeper = keeper == null ? connect() : keeper;
        try (Statement statement = keeper.createStatement()) {
            statement.executeUpdate("create table if not exists words (word)");
            statement.executeUpdate("insert into words values ('" + word + "')");
        }
    }

    /** Reads the words over a new connection, through a function that SQLite calls back in Java. */
    public static String words() throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            Function.create(connection, "shout", new Function() {
                @Override
                protected void xFunc() throws SQLException {
                    result(value_text(0) + "!");
                }
            });
            try (ResultSet rows = statement.executeQuery("select group_concat(shout(word)) from words")) {
                return rows.next() ? rows.getString(1) : "";
            }
        }
    }

    public static String roundTrip(String text) throws IOException {
        byte[] packed = Zstd.compress(text.getBytes(StandardCharsets.UTF_8));
        try (InputStream stream = new ZstdInputStream(new ByteArrayInputStream(packed))) {
            return new String(stream.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** What a server does for an application that has a JDBC driver. */
    public static void stop() throws SQLException {
        keeper.close();
        for (var driver : Collections.list(DriverManager.getDrivers())) {
            DriverManager.deregisterDriver(driver);
        }
    }

    private static Connection connect() throws SQLException {
        return JDBC.createConnection(SHARED, new Properties());
    }
}
