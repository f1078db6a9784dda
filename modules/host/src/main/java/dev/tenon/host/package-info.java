/** What the linker and the platforms ask of a host. Each system's answer is a package below this one. */
package dev.tenon.host;
