/**
 * Linux with glibc. What only the dynamic loader can give (a range that the unwinder knows, thread-local storage, names
 * for shared libraries to bind to) is had by loading a <em>synthetic DSO</em>: a minimal shared object, written into an
 * anonymous file.
 */
package dev.tenon.host.linux;
