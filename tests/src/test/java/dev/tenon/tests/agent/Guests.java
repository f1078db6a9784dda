package dev.tenon.tests.agent;

import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;

/** What a {@link Guest} does in the name of its class loader. */
public interface Guests {
    void load(String how, String path) throws Throwable;

    SymbolLookup lookUp(Object library, Arena arena);

    SymbolLookup loaderLookup();

    /** How often {@code JNI_OnLoad} has run. */
    int starts();

    int next();
}
