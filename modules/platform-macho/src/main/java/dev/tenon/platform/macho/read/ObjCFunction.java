package dev.tenon.platform.macho.read;

import java.util.Set;

/** The runtime's functions that registration calls. An object refers to those that its lists need. */
public enum ObjCFunction {
    REGISTER_SELECTOR("sel_registerName"),
    READ_CLASS("objc_readClassPair"),
    REPLACE_METHOD("class_replaceMethod"),
    GET_PROTOCOL("objc_getProtocol"),
    ALLOCATE_PROTOCOL("objc_allocateProtocol"),
    REGISTER_PROTOCOL("objc_registerProtocol"),
    // Only the contents of a list show whether the rest are needed, so they are referred to weakly.
    DESCRIBE_METHOD("protocol_addMethodDescription"),
    INHERIT_PROTOCOL("protocol_addProtocol"),
    DESCRIBE_PROPERTY("protocol_addProperty"),
    ADOPT_PROTOCOL("class_addProtocol"),
    REPLACE_PROPERTY("class_replaceProperty");

    /** A section that the reader adds, with a pointer for each of these in order. */
    public static final String TABLE = "__DATA,__objc_runtime";

    public final String symbol;

    ObjCFunction(String symbol) {
        this.symbol = symbol;
    }

    @SuppressWarnings("EnumOrdinal") // The table is never stored.
    public int offsetInTable() {
        return ordinal() * Long.BYTES;
    }

    boolean isOptional() {
        return compareTo(DESCRIBE_METHOD) >= 0;
    }

    boolean serves(Set<ObjCList> lists) {
        return switch (this) {
            case REGISTER_SELECTOR -> true;
            case READ_CLASS -> lists.contains(ObjCList.CLASSES);
            case REPLACE_METHOD, ADOPT_PROTOCOL, REPLACE_PROPERTY -> lists.contains(ObjCList.CATEGORIES);
            case GET_PROTOCOL,
                    ALLOCATE_PROTOCOL,
                    REGISTER_PROTOCOL,
                    DESCRIBE_METHOD,
                    INHERIT_PROTOCOL,
                    DESCRIBE_PROPERTY ->
                lists.contains(ObjCList.PROTOCOLS) || lists.contains(ObjCList.PROTOCOL_REFERENCES);
        };
    }
}
