/** What code gets from its C runtime's start-up: its arguments, and the names that each unit has its own of. */
package dev.tenon.jitlink.runtime;
