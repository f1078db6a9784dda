package dev.tenon.platform.macho.runtime;

import dev.tenon.platform.macho.read.ObjCFunction;
import dev.tenon.platform.macho.read.ObjCList;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Registers the Objective-C metadata of the objects that were linked together, one entry of a list at a time. */
final class ObjCRegistration {
    /** The classes of this link that have yet to be registered, and the object of each. */
    private final Map<Long, ObjCImage> unregistered = new HashMap<>();

    private final Set<Long> loadedAtStart = new HashSet<>();
    /**
     * The +load methods of classes that have yet to be called. They are found before the runtime takes a class over.
     */
    private final Map<Long, ObjCTables.@Nullable LoadMethod> loadMethods = new HashMap<>();
    /** The superclass of each class that has been registered. */
    private final Map<Long, Long> superclasses = new HashMap<>();

    /** Notes what a list holds, before anything is registered. */
    void expect(ObjCList list, ObjCImage image, LongBuffer entries) {
        while (entries.hasRemaining()) {
            long entry = entries.get();
            if (list == ObjCList.CLASSES) {
                unregistered.put(entry, image);
            } else if (list == ObjCList.CLASSES_TO_LOAD) {
                loadedAtStart.add(entry);
            }
        }
    }

    /** Deals with the entry of a list that lies at this address. */
    void register(ObjCList list, ObjCImage image, long entry) {
        long subject = image.executor().getLong(entry);
        switch (list) {
            case SELECTOR_REFERENCES -> image.executor().putLong(entry, image.selector(subject));
            case PROTOCOLS -> ObjCProtocols.register(image, subject);
            case PROTOCOL_REFERENCES -> image.executor().putLong(entry, ObjCProtocols.register(image, subject));
            case CLASSES -> registerClass(subject);
            case CATEGORIES -> attachCategory(image, subject);
            case CLASSES_TO_LOAD -> loadClass(image, subject);
            case CATEGORIES_TO_LOAD ->
                callLoad(
                        image,
                        image.tables().field(subject, ObjCTables.CATEGORY_CLASS),
                        image.tables().loadMethodIn(image.tables().field(subject, ObjCTables.CATEGORY_CLASS_METHODS)));
        }
    }

    private void registerClass(long type) {
        ObjCImage image = unregistered.remove(type);
        if (image == null) {
            return;
        }
        long superclass = image.tables().field(type, ObjCTables.CLASS_SUPER);
        superclasses.put(type, superclass);
        registerClass(superclass);
        if (loadedAtStart.contains(type)) {
            loadMethods.put(type, image.tables().loadMethodIn(image.tables().classMethodsOf(type)));
        }
        String name = image.tables().nameOf(type);
        if (image.call(ObjCFunction.READ_CLASS, type, image.info()) != type) {
            throw image.failure("the Objective-C runtime has refused its class " + name);
        }
    }

    private static void attachCategory(ObjCImage image, long category) {
        long type = image.tables().field(category, ObjCTables.CATEGORY_CLASS);
        if (type == 0) {
            return; // The class is a weak import, and absent.
        }
        long metaclass = image.tables().field(type, ObjCTables.CLASS_META);
        replaceMethods(image, type, image.tables().field(category, ObjCTables.CATEGORY_METHODS));
        replaceMethods(image, metaclass, image.tables().field(category, ObjCTables.CATEGORY_CLASS_METHODS));
        for (long protocol :
                image.tables().protocolsIn(image.tables().field(category, ObjCTables.CATEGORY_PROTOCOLS))) {
            image.call(ObjCFunction.ADOPT_PROTOCOL, type, ObjCProtocols.register(image, protocol));
        }
        replaceProperties(image, type, image.tables().field(category, ObjCTables.CATEGORY_PROPERTIES));
        if (image.categoriesHaveClassProperties()) {
            replaceProperties(image, metaclass, image.tables().field(category, ObjCTables.CATEGORY_CLASS_PROPERTIES));
        }
    }

    private static void replaceMethods(ObjCImage image, long type, long list) {
        for (long method : image.tables().entriesOf(list)) {
            long selector = image.selector(image.tables().field(method, ObjCTables.NAME));
            image.call(
                    ObjCFunction.REPLACE_METHOD,
                    type,
                    selector,
                    image.tables().field(method, ObjCTables.METHOD_CODE),
                    image.tables().field(method, ObjCTables.METHOD_TYPES));
        }
    }

    private static void replaceProperties(ObjCImage image, long type, long list) {
        for (long property : image.tables().entriesOf(list)) {
            try (Arena arena = image.executor().confinedArena()) {
                MemorySegment attributes = image.tables().attributesOf(property, arena);
                image.call(
                        ObjCFunction.REPLACE_PROPERTY,
                        type,
                        image.tables().field(property, ObjCTables.NAME),
                        attributes.address(),
                        ObjCTables.countOf(attributes));
            }
        }
    }

    private void loadClass(ObjCImage image, long type) {
        Long superclass = superclasses.remove(type);
        if (superclass != null) {
            loadClass(image, superclass);
            callLoad(image, type, loadMethods.get(type));
        }
    }

    /** It is called directly, as the runtime calls it, so that a category's does not hide its class's. */
    private static void callLoad(ObjCImage image, long type, ObjCTables.@Nullable LoadMethod load) {
        if (type != 0 && load != null && load.code() != 0) {
            image.executor().call(load.code(), type, image.selector(load.name()), 0, 0);
        }
    }
}
