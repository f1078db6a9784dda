package dev.tenon.platform.macho.runtime;

import dev.tenon.host.Executor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the structures that a compiler emits for the modern Objective-C ABI, where they lie in linked memory. */
final class ObjCTables {
    // Fields, counted in pointers.
    static final int CLASS_META = 0;
    static final int CLASS_SUPER = 1;
    static final int CATEGORY_CLASS = 1;
    static final int CATEGORY_METHODS = 2;
    static final int CATEGORY_CLASS_METHODS = 3;
    static final int CATEGORY_PROTOCOLS = 4;
    static final int CATEGORY_PROPERTIES = 5;
    static final int CATEGORY_CLASS_PROPERTIES = 6;
    static final int PROTOCOL_NAME = 1;
    static final int PROTOCOL_PARENTS = 2;
    /** Four lists: required instance and class methods, then the optional ones. */
    static final int PROTOCOL_METHODS = 3;

    static final int PROTOCOL_PROPERTIES = 7;
    static final int PROTOCOL_SIZE = 8;
    static final int PROTOCOL_CLASS_PROPERTIES = 11;
    /** Of a method or a property. */
    static final int NAME = 0;

    static final int METHOD_TYPES = 1;
    static final int METHOD_CODE = 2;

    private static final int CLASS_DATA = 4;
    private static final int DATA_NAME = 3;
    private static final int DATA_METHODS = 4;
    private static final int PROPERTY_ATTRIBUTES = 1;

    private final Executor executor;

    ObjCTables(Executor executor) {
        this.executor = executor;
    }

    long field(long structure, int index) {
        return executor.getLong(structure + (long) index * Long.BYTES);
    }

    /** Only until the class is registered: the runtime then puts its own data there. */
    private long dataOf(long type) {
        return field(type, CLASS_DATA) & -Long.BYTES;
    }

    String nameOf(long type) {
        return executor.getString(field(dataOf(type), DATA_NAME));
    }

    long classMethodsOf(long type) {
        return field(dataOf(field(type, CLASS_META)), DATA_METHODS);
    }

    /** The addresses of the entries in a list of methods or properties, which starts with their size and count. */
    long[] entriesOf(long list) {
        long header = list == 0 ? 0 : field(list, 0);
        long[] entries = new long[(int) (header >>> 32)];
        for (int i = 0; i < entries.length; i++) {
            entries[i] = list + Long.BYTES + i * (header & 0xfffc);
        }
        return entries;
    }

    long[] protocolsIn(long list) {
        long[] protocols = new long[list == 0 ? 0 : (int) field(list, 0)];
        for (int i = 0; i < protocols.length; i++) {
            protocols[i] = field(list, i + 1);
        }
        return protocols;
    }

    /** A {@code +load} method. Its name lies in linked memory that stays, as it must: a runtime may keep the string. */
    record LoadMethod(long code, long name) {}

    /** The {@code load} in a list of class methods, if it has one. */
    @Nullable
    LoadMethod loadMethodIn(long list) {
        for (long method : entriesOf(list)) {
            if (executor.getString(field(method, NAME)).equals("load")) {
                return new LoadMethod(field(method, METHOD_CODE), field(method, NAME));
            }
        }
        return null;
    }

    /** A property's attributes, such as {@code Ti,R,N}, as the array of names and values that the runtime takes. */
    MemorySegment attributesOf(long property, Arena arena) {
        String text = executor.getString(field(property, PROPERTY_ATTRIBUTES));
        List<String> parts = new ArrayList<>();
        for (int start = 0, end; start < text.length(); start = end + 1) {
            end = text.indexOf(',', start);
            end = end < 0 ? text.length() : end;
            if (end > start) {
                parts.add(text.substring(start, start + 1));
                parts.add(text.substring(start + 1, end));
            }
        }
        MemorySegment array = arena.allocate(ValueLayout.ADDRESS, parts.size());
        for (int i = 0; i < parts.size(); i++) {
            array.setAtIndex(ValueLayout.ADDRESS, i, arena.allocateFrom(parts.get(i)));
        }
        return array;
    }

    static long countOf(MemorySegment attributes) {
        return attributes.byteSize() / (2 * Long.BYTES);
    }
}
