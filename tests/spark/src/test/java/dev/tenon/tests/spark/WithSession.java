package dev.tenon.tests.spark;

import dev.tenon.spark.NativeFunction;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a session, and drops the functions that it has made. */
abstract class WithSession {
    final SparkSession spark = Cluster.session();
    private final List<NativeFunction> functions = new ArrayList<>();

    NativeFunction register(NativeFunction.Builder function, Path... inputs) {
        functions.add(function.from(inputs).register(spark));
        return functions.getLast();
    }

    @AfterEach
    void dropFunctions() {
        functions.forEach(NativeFunction::close);
    }
}
