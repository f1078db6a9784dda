package dev.tenon.spark.catalyst;

import dev.tenon.spark.call.Shipment;
import dev.tenon.spark.code.Declaration;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.BroadcastBlockId;

/** What a plan has of a function. Its code is a broadcast for each host, so an executor fetches only its own, and once. */
public final class Version implements Shipment, Serializable {
    private static final long serialVersionUID = 1;

    private final UUID id = UUID.randomUUID();
    private final Declaration function;
    private final TreeMap<String, Broadcast<byte[]>> code = new TreeMap<>();

    Version(SparkContext context, Declaration function, Map<String, byte[]> codeByHost) {
        this.function = function;
        JavaSparkContext spark = JavaSparkContext.fromSparkContext(context);
        codeByHost.forEach((host, bytes) -> code.put(host, spark.broadcast(bytes)));
    }

    /** This is the first that an executor sees of a function. */
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        Declaration.checkJava(function.name());
    }

    @Override
    public UUID id() {
        return id;
    }

    @Override
    public Declaration function() {
        return function;
    }

    @Override
    public byte[] codeFor(String host) {
        return broadcastFor(host).value();
    }

    /**
     * The executor has the broadcast's block until the driver takes it away. It is on disk before it leaves memory. Spark's
     * {@code getStatus} would throw if the block went meanwhile.
     */
    @Override
    public BooleanSupplier demandFor(String host) {
        SparkEnv spark = SparkEnv.get();
        BroadcastBlockId block = new BroadcastBlockId(broadcastFor(host).id(), "");
        return () -> !spark.isStopped()
                && (spark.blockManager().memoryStore().contains(block)
                        || spark.blockManager().diskStore().contains(block));
    }

    private Broadcast<byte[]> broadcastFor(String host) {
        Broadcast<byte[]> broadcast = code.get(host);
        if (broadcast == null) {
            throw function.error("this executor's host is " + host + ", and the function has inputs only for "
                    + String.join(" and ", code.keySet()));
        }
        return broadcast;
    }

    /** The driver's copy stays for the plans that still have this version, and goes with the last of them. */
    void takeFromExecutors() {
        code.values().forEach(Broadcast::unpersist);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Version version && id.equals(version.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return function.name() + function.signature();
    }
}
