/**
 * Links objects, archives, shared libraries and LLVM IR into this JVM. A {@link dev.tenon.core.Session} holds {@linkplain
 * dev.tenon.core.Library libraries}, and a library holds {@linkplain dev.tenon.core.Unit units}.
 *
 * {@snippet :
 * try (Session session = Session.open()) {
 *     Library z = session.newLibrary("z");
 *     z.addLibrary(":libz.a");
 *     MethodHandle bound = z.downcall(z.findOrThrow("compressBound"), FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
 *     long size = (long) bound.invokeExact(1000L);
 * }
 * }
 *
 * <p>These rules hold throughout this package and {@link dev.tenon.core.spi}:
 *
 * <ul>
 *   <li>A failure to read, link or start code is a {@link dev.tenon.core.LinkException}, and leaves the session usable.
 *       So does any other failure, such as an {@link OutOfMemoryError} or a callback that throws.
 *   <li>Using what has been closed throws {@link IllegalStateException}.
 *   <li>No argument or result is null unless it is marked so. A null argument throws {@link NullPointerException}.
 *   <li>Records and options are immutable, and keep copies of the collections that they are given.
 *   <li>Later versions may add constants to an enum, methods to an interface that only Tenon implements, and components
 *       to a record that Tenon makes. Read such a record through its accessors, and not with a pattern.
 * </ul>
 *
 * <p>Linked code is native code with all the rights of the process. Tenon is no sandbox.
 */
package dev.tenon.core;
