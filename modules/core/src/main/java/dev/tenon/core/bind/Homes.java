package dev.tenon.core.bind;

import static java.lang.constant.ConstantDescs.CD_MethodHandles;
import static java.lang.constant.ConstantDescs.CD_MethodHandles_Lookup;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/** Finds a package in which a class that implements an interface can be defined. */
final class Homes {
    /** A class whose only method returns its own lookup. */
    private static final String DOOR = "Tenon$$Lookup";

    private Homes() {}

    /** A lookup that can define hidden classes there. Null if the interface's module allows none. */
    static MethodHandles.@Nullable Lookup of(Class<?> type) {
        MethodHandles.Lookup own = MethodHandles.lookup();
        try {
            if (isPublic(type)) {
                return isVisible(type) ? own : through(new ChildLoader(type.getClassLoader()).door);
            }
            MethodHandles.Lookup theirs = MethodHandles.privateLookupIn(type, own);
            return theirs.hasFullPrivilegeAccess() ? theirs : through(doorBeside(theirs));
        } catch (IllegalAccessException | SecurityException _) {
            return null; // The package is not open, or is signed.
        }
    }

    private static boolean isPublic(Class<?> type) {
        try {
            return MethodHandles.publicLookup().accessClass(type) == type;
        } catch (IllegalAccessException _) {
            return false;
        }
    }

    private static boolean isVisible(Class<?> type) {
        try {
            return Class.forName(type.getName(), false, Homes.class.getClassLoader()) == type;
        } catch (ClassNotFoundException _) {
            return false;
        }
    }

    private static final class ChildLoader extends ClassLoader {
        final Class<?> door;

        ChildLoader(@Nullable ClassLoader parent) {
            super("tenon-bound", parent);
            byte[] bytes = doorNamed(DOOR);
            door = defineClass(DOOR, bytes, 0, bytes.length);
        }
    }

    /** From another module only an ordinary class can be defined in an open package, and it stays there. */
    private static Class<?> doorBeside(MethodHandles.Lookup theirs) throws IllegalAccessException {
        String where = theirs.lookupClass().getPackageName();
        // A class loader would find its parent's class of the same name, so the name tells the module too.
        String name = (where.isEmpty() ? DOOR : where + "." + DOOR)
                + Integer.toHexString(
                        System.identityHashCode(theirs.lookupClass().getModule()));
        try {
            return theirs.defineClass(doorNamed(name));
        } catch (LinkageError definedAlready) {
            try {
                return theirs.findClass(name);
            } catch (ClassNotFoundException _) {
                throw definedAlready;
            }
        }
    }

    private static MethodHandles.Lookup through(Class<?> door) {
        Homes.class.getModule().addReads(door.getModule());
        try {
            return (MethodHandles.Lookup) MethodHandles.privateLookupIn(door, MethodHandles.lookup())
                    .findStatic(door, "lookup", MethodType.methodType(MethodHandles.Lookup.class))
                    .invokeExact();
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new LinkageError(door.getName(), e);
        }
    }

    private static byte[] doorNamed(String name) {
        MethodTypeDesc type = MethodTypeDesc.of(CD_MethodHandles_Lookup);
        return ClassFile.of()
                .build(
                        ClassDesc.of(name),
                        door -> door.withFlags(ClassFile.ACC_FINAL | ClassFile.ACC_SYNTHETIC)
                                .withMethodBody(
                                        "lookup",
                                        type,
                                        ClassFile.ACC_STATIC,
                                        code -> code.invokestatic(CD_MethodHandles, "lookup", type)
                                                .areturn()));
    }
}
