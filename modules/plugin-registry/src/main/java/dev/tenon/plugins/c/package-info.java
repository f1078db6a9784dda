/**
 * A plugin in C, as a plugin in Java. Every parameter and result that crosses over is one machine word, so that the JVM
 * needs one kind of stub in each direction. Where the real type is an {@code int}, only the low 32 bits count.
 */
package dev.tenon.plugins.c;
