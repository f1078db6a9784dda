package dev.tenon.spark.code;

import dev.tenon.core.Library;
import dev.tenon.core.PluginSource;
import dev.tenon.core.Session;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import dev.tenon.core.spi.Transform;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * What travels to the executors of one host.
 *
 * @param inputs the link line, of which none is IR
 * @param compiledMembers an object for each member of an archive that is IR, by the {@link #keyOf key} of that
 * @param mayThrow whether an exception or a panic could leave the function
 */
public record Code(List<Input> inputs, Map<String, byte[]> compiledMembers, boolean mayThrow) implements Serializable {
    /** A broadcast of plain bytes suits every serializer and every class loader. */
    byte[] toBytes() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(this);
        }
        return bytes.toByteArray();
    }

    public static Code of(byte[] bytes) throws IOException, ClassNotFoundException {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return (Code) in.readObject();
        }
    }

    static String keyOf(byte[] ir) throws NoSuchAlgorithmException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(ir));
    }

    /** Makes the link line in a new library, and links nothing. */
    public Library addTo(Session session, Declaration function) {
        session.plugins().load(transformingIr((name, ir) -> {
            byte[] object = compiledMembers.get(keyOf(ir));
            if (object == null) {
                throw new IOException("it is LLVM IR that was not among the function's inputs");
            }
            return object;
        }));
        return addInputsTo(session, function);
    }

    Library addInputsTo(Session session, Declaration function) {
        Library library = session.newLibrary(function.name());
        library.require(function.symbol());
        for (Input input : inputs) {
            library.add(input.name(), input.bytes());
        }
        return library;
    }

    static PluginSource transformingIr(Transform transform) {
        return PluginSource.of(new Plugin() {
            @Override
            public String id() {
                return "spark";
            }

            @Override
            public void install(PluginContext context) {
                context.addIrTransform(transform);
            }
        });
    }
}
