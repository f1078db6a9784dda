package dev.tenon.spark.call;

import dev.tenon.spark.code.Declaration;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** One version of a function, as a task sees it. */
public interface Shipment {
    UUID id();

    Declaration function();

    /** Fetches the code for a host, unless this JVM has it already. Throws if there is none. */
    byte[] codeFor(String host);

    /** Tells whether the application still wants the code that was fetched. It does not keep this object alive. */
    BooleanSupplier demandFor(String host);
}
