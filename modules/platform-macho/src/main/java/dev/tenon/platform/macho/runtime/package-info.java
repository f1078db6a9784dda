/** What Mach-O code expects of its system: Darwin's C runtime, and an Objective-C runtime. */
package dev.tenon.platform.macho.runtime;
