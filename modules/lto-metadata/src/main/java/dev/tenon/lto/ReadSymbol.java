package dev.tenon.lto;

import java.util.Optional;

/** Holds a symbol's attributes. It is not public, so that more can be added. */
record ReadSymbol(
        String name,
        String irName,
        Visibility visibility,
        boolean undefined,
        boolean weak,
        boolean global,
        boolean executable,
        boolean threadLocal,
        boolean alias,
        boolean used,
        boolean mayOmit,
        boolean unnamedAddr,
        boolean formatSpecific,
        boolean common,
        long commonSize,
        long commonAlignment,
        Optional<Comdat> comdat,
        String section)
        implements BitcodeSymbol {}
