package dev.tenon.spark;

import dev.tenon.spark.catalyst.Registration;
import dev.tenon.spark.code.Declaration;
import dev.tenon.spark.code.Input;
import dev.tenon.spark.code.Packer;
import dev.tenon.spark.code.Signature;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A function in native code that Spark's queries can call. Its code travels with the job.
 *
 * {@snippet :
 * NativeFunction mix = NativeFunction.scalar("mix", "(bigint, bigint) -> bigint")
 *         .from(Path.of("mix.o"))
 *         .register(spark);
 * spark.sql("SELECT mix(id, 7) FROM range(10)").show();
 * spark.range(10).select(mix.apply(col("id"), lit(7))).show();
 * }
 *
 * <p>A signature has Spark's names of types: {@code boolean}, {@code tinyint}, {@code smallint}, {@code int}, {@code bigint},
 * {@code float}, {@code double}, {@code date}, {@code timestamp}, {@code timestamp_ntz}, {@code string} and {@code binary}.
 * The manual's page on Spark says what they are in C.
 *
 * <p>Any thread of the driver may use a function. An executor's tasks call its code at the same time.
 */
public final class NativeFunction implements AutoCloseable {
    private final Registration registration;

    private NativeFunction(Registration registration) {
        this.registration = registration;
    }

    /**
     * Begins a function that is called for each row in which no argument is null. The other rows get null.
     *
     * @throws NativeFunctionException if the signature is malformed, or has a type that cannot be passed
     */
    public static Builder scalar(String name, String signature) {
        return new Builder(name, signature, false);
    }

    /**
     * Begins a function that is called for many rows at once, nulls included, through Arrow's C data interface.
     *
     * @throws NativeFunctionException if the signature is malformed, or has a type that cannot be passed
     */
    public static Builder batch(String name, String signature) {
        return new Builder(name, signature, true);
    }

    /**
     * A call of this very version. Spark casts the arguments as it does for its own functions.
     *
     * @throws NativeFunctionException if the number of arguments is wrong, or the function is closed
     */
    public Column apply(Column... arguments) {
        return registration.column(List.of(arguments));
    }

    /**
     * Drops the function: SQL no longer finds it, and each executor unloads it once no task is using it. A later version
     * of the same name stays. A DataFrame that was made earlier still works, and has the code linked again.
     */
    @Override
    public void close() {
        registration.close();
    }

    @Override
    public String toString() {
        return registration.toString();
    }

    /** The settings of a function. A builder is for one thread, and each setter returns it. */
    public static final class Builder {
        private final String name;
        private final Signature signature;
        private final boolean batch;
        private final List<Input> inputs = new ArrayList<>();
        private String symbol;
        private boolean nullable;
        private boolean deterministic = true;
        private boolean isolated;
        private @Nullable Duration timeout;

        private Builder(String name, String signature, boolean batch) {
            Declaration.checkJava(name);
            this.name = name;
            this.signature = Signature.parse(name, signature);
            this.batch = batch;
            symbol = name;
        }

        /**
         * Reads objects, archives, shared libraries or LLVM IR. The inputs for one machine are its link line, in the order
         * given. There may be inputs for several machines, and the driver's must be among them.
         *
         * @throws NativeFunctionException if a file cannot be read
         */
        public Builder from(Path... files) {
            for (Path file : files) {
                try {
                    inputs.add(new Input(file.toString(), Files.readAllBytes(file)));
                } catch (IOException e) {
                    throw new NativeFunctionException(name, "cannot read " + file + ": " + e, e);
                }
            }
            return this;
        }

        /** Does {@link #from(Path...)} for a URL, such as a resource in the application's jar. */
        public Builder from(URL resource) {
            Objects.requireNonNull(resource, "the resource is null, as when there is none of that name");
            try {
                URLConnection connection = resource.openConnection();
                connection.setUseCaches(false);
                try (InputStream bytes = connection.getInputStream()) {
                    inputs.add(new Input(resource.toString(), bytes.readAllBytes()));
                }
            } catch (IOException e) {
                throw new NativeFunctionException(name, "cannot read " + resource + ": " + e, e);
            }
            return this;
        }

        /** Does {@link #from(Path...)} for a copy of these bytes. The name appears in messages. */
        public Builder from(String inputName, byte[] bytes) {
            inputs.add(new Input(Objects.requireNonNull(inputName), bytes.clone()));
            return this;
        }

        /** Sets the function's name in the native code. By default it is the name in Spark. */
        public Builder symbol(String symbol) {
            this.symbol = Objects.requireNonNull(symbol);
            return this;
        }

        /**
         * Lets a scalar function with a result of fixed width return null, by setting its last parameter, a {@code bool *}.
         * Other functions can return null anyway.
         */
        public Builder nullable() {
            nullable = true;
            return this;
        }

        /** Tells Spark that equal arguments may give different results, so that it neither repeats nor merges calls. */
        public Builder nondeterministic() {
            deterministic = false;
            return this;
        }

        /** Runs the code in a process of its own beside each executor. A crash then fails the task, and no more. */
        public Builder isolated() {
            isolated = true;
            return this;
        }

        /**
         * Does {@link #isolated()}, and also fails the task when one call, for a row or for a batch, has taken this long.
         *
         * @throws NativeFunctionException unless the time is positive
         */
        public Builder isolated(Duration timeout) {
            if (timeout.isNegative() || timeout.isZero()) {
                throw new NativeFunctionException(name, "its timeout must be positive, but is " + timeout, null);
            }
            this.timeout = timeout;
            return isolated();
        }

        /**
         * Compiles what is IR, checks the link, and makes this the session's temporary
         * function of its name. An earlier one is dropped, unless this method throws.
         *
         * @throws NativeFunctionException if the function cannot be linked, or the session is one of Spark Connect
         */
        public NativeFunction register(SparkSession spark) {
            Declaration declaration =
                    new Declaration(name, symbol, signature, batch, nullable, deterministic, isolated, timeout);
            return new NativeFunction(Registration.of(spark, declaration, Packer.pack(declaration, inputs)));
        }
    }
}
