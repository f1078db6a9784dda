package dev.tenon.platform.macho.runtime;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Executor;
import dev.tenon.platform.macho.read.ObjCFunction;

/**
 * One object as an Objective-C runtime sees it, and the way to call that runtime.
 *
 * @param functions the address of the object's table of the runtime's functions
 * @param info the address of its {@code objc_image_info}
 */
record ObjCImage(Executor executor, ObjCTables tables, Origin origin, long functions, long info) {
    private static final long HAS_CATEGORY_CLASS_PROPERTIES = 1L << (32 + 6);

    long call(ObjCFunction function, long... arguments) {
        long address = executor.getLong(functions + function.offsetInTable());
        if (address == 0) {
            throw failure("needs " + function.symbol + ", which its Objective-C runtime does not have");
        }
        return executor.call(address, arguments);
    }

    long selector(long name) {
        return call(ObjCFunction.REGISTER_SELECTOR, name);
    }

    boolean categoriesHaveClassProperties() {
        return (executor.getLong(info) & HAS_CATEGORY_CLASS_PROPERTIES) != 0;
    }

    LinkException failure(String message) {
        return origin.error(Problem.Kind.UNIT_FAILED, message);
    }
}
