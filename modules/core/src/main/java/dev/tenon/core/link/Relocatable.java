package dev.tenon.core.link;

/** The definitions of a relocatable object. */
public interface Relocatable extends Definitions {
    byte[] copyOfFile();
}
