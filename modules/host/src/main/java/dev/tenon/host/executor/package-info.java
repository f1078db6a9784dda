/**
 * The JVM's end of an executor: a process that calls functions, and shares memory. Nothing here knows of linking, and
 * nothing that the executor writes is used as an address in the JVM.
 */
package dev.tenon.host.executor;
