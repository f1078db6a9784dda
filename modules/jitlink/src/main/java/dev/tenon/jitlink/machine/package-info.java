/** What the shared steps of a link ask of a machine. Each machine answers in a package of its own. */
package dev.tenon.jitlink.machine;
