/** Starts, calls and stops linked code. */
package dev.tenon.jitlink.exec;
