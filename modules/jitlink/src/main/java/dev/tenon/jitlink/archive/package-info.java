/** Static libraries, which all object formats keep in the same container. */
package dev.tenon.jitlink.archive;
