/** What a program gets from {@code cc} without asking for it. */
package dev.tenon.jitlink.runtime;
