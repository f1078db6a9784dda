package dev.tenon.platform.macho.runtime;

import dev.tenon.platform.macho.read.ObjCFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Each object has a copy of the protocols that it uses. The runtime has one of each name, and is told of the first. */
final class ObjCProtocols {
    private ObjCProtocols() {}

    /** Returns the runtime's protocol of the same name. */
    static long register(ObjCImage image, long compiled) {
        long name = image.tables().field(compiled, ObjCTables.PROTOCOL_NAME);
        long known = image.call(ObjCFunction.GET_PROTOCOL, name);
        if (known != 0) {
            return known;
        }
        long[] parents = image.tables().protocolsIn(image.tables().field(compiled, ObjCTables.PROTOCOL_PARENTS));
        for (int i = 0; i < parents.length; i++) {
            parents[i] = register(image, parents[i]);
        }
        long protocol = image.call(ObjCFunction.ALLOCATE_PROTOCOL, name);
        if (protocol == 0) {
            throw image.failure("the Objective-C runtime has refused its protocol "
                    + image.executor().getString(name));
        }
        for (long parent : parents) {
            image.call(ObjCFunction.INHERIT_PROTOCOL, protocol, parent);
        }
        describeMethods(image, protocol, compiled);
        describeProperties(image, protocol, image.tables().field(compiled, ObjCTables.PROTOCOL_PROPERTIES), true);
        if ((int) image.tables().field(compiled, ObjCTables.PROTOCOL_SIZE)
                > ObjCTables.PROTOCOL_CLASS_PROPERTIES * Long.BYTES) {
            describeProperties(
                    image, protocol, image.tables().field(compiled, ObjCTables.PROTOCOL_CLASS_PROPERTIES), false);
        }
        image.call(ObjCFunction.REGISTER_PROTOCOL, protocol);
        return protocol;
    }

    private static void describeMethods(ObjCImage image, long protocol, long compiled) {
        for (int list = 0; list < 4; list++) {
            long required = list < 2 ? 1 : 0;
            long ofInstances = list % 2 == 0 ? 1 : 0;
            for (long method :
                    image.tables().entriesOf(image.tables().field(compiled, ObjCTables.PROTOCOL_METHODS + list))) {
                long selector = image.selector(image.tables().field(method, ObjCTables.NAME));
                image.call(
                        ObjCFunction.DESCRIBE_METHOD,
                        protocol,
                        selector,
                        image.tables().field(method, ObjCTables.METHOD_TYPES),
                        required,
                        ofInstances);
            }
        }
    }

    private static void describeProperties(ObjCImage image, long protocol, long list, boolean ofInstances) {
        for (long property : image.tables().entriesOf(list)) {
            try (Arena arena = image.executor().confinedArena()) {
                MemorySegment attributes = image.tables().attributesOf(property, arena);
                long name = image.tables().field(property, ObjCTables.NAME);
                image.call(
                        ObjCFunction.DESCRIBE_PROPERTY,
                        protocol,
                        name,
                        attributes.address(),
                        ObjCTables.countOf(attributes),
                        1,
                        ofInstances ? 1 : 0);
            }
        }
    }
}
