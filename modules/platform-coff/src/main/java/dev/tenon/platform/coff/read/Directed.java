package dev.tenon.platform.coff.read;

/** An input that may have directives for the linker. */
public interface Directed {
    LinkerOptions directives();
}
