/** Links objects, archives and shared libraries into this JVM. Start at {@link dev.tenon.core.Session}. */
package dev.tenon.core;
