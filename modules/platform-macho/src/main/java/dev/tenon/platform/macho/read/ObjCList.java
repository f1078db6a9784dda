package dev.tenon.platform.macho.read;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sections in which an object lists its Objective-C metadata. Each is an array of pointers. */
public enum ObjCList {
    SELECTOR_REFERENCES("__objc_selrefs"),
    PROTOCOLS("__objc_protolist"),
    PROTOCOL_REFERENCES("__objc_protorefs"),
    CLASSES("__objc_classlist"),
    CATEGORIES("__objc_catlist"),
    CLASSES_TO_LOAD("__objc_nlclslist"),
    CATEGORIES_TO_LOAD("__objc_nlcatlist");

    private static final List<ObjCList> ALL = List.of(values());

    private final String suffix;

    ObjCList(String section) {
        suffix = "," + section;
    }

    /** The list that a section of this name is, in whichever segment; or null. */
    public static @Nullable ObjCList named(String section) {
        for (ObjCList list : ALL) {
            if (section.endsWith(list.suffix)) {
                return list;
            }
        }
        return null;
    }
}
