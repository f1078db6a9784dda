package dev.tenon.agent.hook;

import java.lang.invoke.MethodHandle;

/**
 * A place in the JDK that calls the agent.
 *
 * @param method the name of the methods of {@code owner} that are changed
 * @param callee the call in them that the target replaces; unused by {@link Kind#RESULT}
 */
record Hook(Kind kind, Class<?> owner, String method, String callee, MethodHandle target) {
    enum Kind {
        /** The target gets the call's receiver and arguments. */
        CALL,
        /** As {@link #CALL}, and then the caller of the method, which must be caller-sensitive. */
        CALL_WITH_CALLER,
        /** The target gets the method's boolean result and its receiver or first argument, and gives the result. */
        RESULT
    }

    String place() {
        return owner.getName() + "." + method;
    }

    /** The name of its forwarder. */
    String name() {
        return owner.getSimpleName() + "_" + method;
    }
}
