package dev.tenon.platform.macho.runtime;

import static dev.tenon.platform.macho.runtime.ObjCTables.field;

import dev.tenon.host.NativeMemory;
import dev.tenon.platform.macho.read.ObjCFunction;
import dev.tenon.platform.macho.read.ObjCList;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Registers the Objective-C metadata of the objects that were linked together, one entry of a list at a time. */
public final class ObjCRegistration {
    /** The classes of this link that have yet to be registered, and the object of each. */
    private final Map<Long, ObjCImage> unregistered = new HashMap<>();

    private final Set<Long> loadedAtStart = new HashSet<>();
    /** The +load methods of classes that have yet to be called. They are found before the runtime takes a class over. */
    private final Map<Long, Long> loadMethods = new HashMap<>();
    /** The superclass of each class that has been registered. */
    private final Map<Long, Long> superclasses = new HashMap<>();

    /** For the pass that gathers the lists. */
    public ObjCRegistration() {}

    /** Notes what a list holds, before anything is registered. */
    public void expect(ObjCList list, ObjCImage image, LongBuffer entries) {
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
    public void register(ObjCList list, ObjCImage image, long entry) {
        long subject = NativeMemory.getLong(entry);
        switch (list) {
            case SELECTOR_REFERENCES -> NativeMemory.putLong(entry, image.selector(subject));
            case PROTOCOLS -> ObjCProtocols.register(image, subject);
            case PROTOCOL_REFERENCES -> NativeMemory.putLong(entry, ObjCProtocols.register(image, subject));
            case CLASSES -> registerClass(subject);
            case CATEGORIES -> attachCategory(image, subject);
            case CLASSES_TO_LOAD -> loadClass(image, subject);
            case CATEGORIES_TO_LOAD ->
                callLoad(
                        image,
                        field(subject, ObjCTables.CATEGORY_CLASS),
                        ObjCTables.loadMethodIn(field(subject, ObjCTables.CATEGORY_CLASS_METHODS)));
        }
    }

    private void registerClass(long type) {
        ObjCImage image = unregistered.remove(type);
        if (image == null) {
            return;
        }
        long superclass = field(type, ObjCTables.CLASS_SUPER);
        superclasses.put(type, superclass);
        registerClass(superclass);
        if (loadedAtStart.contains(type)) {
            loadMethods.put(type, ObjCTables.loadMethodIn(ObjCTables.classMethodsOf(type)));
        }
        String name = ObjCTables.nameOf(type);
        if (image.call(ObjCFunction.READ_CLASS, type, image.info()) != type) {
            throw image.failure("the Objective-C runtime has refused its class " + name);
        }
    }

    private static void attachCategory(ObjCImage image, long category) {
        long type = field(category, ObjCTables.CATEGORY_CLASS);
        if (type == 0) {
            return; // The class is a weak import, and absent.
        }
        long metaclass = field(type, ObjCTables.CLASS_META);
        replaceMethods(image, type, field(category, ObjCTables.CATEGORY_METHODS));
        replaceMethods(image, metaclass, field(category, ObjCTables.CATEGORY_CLASS_METHODS));
        for (long protocol : ObjCTables.protocolsIn(field(category, ObjCTables.CATEGORY_PROTOCOLS))) {
            image.call(ObjCFunction.ADOPT_PROTOCOL, type, ObjCProtocols.register(image, protocol));
        }
        replaceProperties(image, type, field(category, ObjCTables.CATEGORY_PROPERTIES));
        if (image.categoriesHaveClassProperties()) {
            replaceProperties(image, metaclass, field(category, ObjCTables.CATEGORY_CLASS_PROPERTIES));
        }
    }

    private static void replaceMethods(ObjCImage image, long type, long list) {
        for (long method : ObjCTables.entriesOf(list)) {
            long selector = image.selector(field(method, ObjCTables.NAME));
            image.call(
                    ObjCFunction.REPLACE_METHOD,
                    type,
                    selector,
                    field(method, ObjCTables.METHOD_CODE),
                    field(method, ObjCTables.METHOD_TYPES));
        }
    }

    private static void replaceProperties(ObjCImage image, long type, long list) {
        for (long property : ObjCTables.entriesOf(list)) {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment attributes = ObjCTables.attributesOf(property, arena);
                image.call(
                        ObjCFunction.REPLACE_PROPERTY,
                        type,
                        field(property, ObjCTables.NAME),
                        attributes.address(),
                        ObjCTables.countOf(attributes));
            }
        }
    }

    private void loadClass(ObjCImage image, long type) {
        Long superclass = superclasses.remove(type);
        if (superclass != null) {
            loadClass(image, superclass);
            callLoad(image, type, loadMethods.getOrDefault(type, 0L));
        }
    }

    /** It is called directly, as the runtime calls it, so that a category's does not hide its class's. */
    private static void callLoad(ObjCImage image, long type, long code) {
        if (type != 0 && code != 0) {
            image.host().call(code, type, image.selector(LoadSelector.NAME.address()), 0, 0);
        }
    }

    /** A runtime may keep the name that it is given. */
    private static final class LoadSelector {
        static final MemorySegment NAME = Arena.global().allocateFrom("load");
    }
}
