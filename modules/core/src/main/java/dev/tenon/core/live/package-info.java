/** Lazy and replaceable code. Both put stubs between a unit's functions and their callers. */
package dev.tenon.core.live;
