/** What ties linked code to its JVM: upcalls, exports to class loaders, and shutdown. */
package dev.tenon.core.jvm;
