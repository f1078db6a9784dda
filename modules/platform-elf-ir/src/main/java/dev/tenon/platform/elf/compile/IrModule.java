package dev.tenon.platform.elf.compile;

import dev.tenon.core.link.Origin;

/** A file of IR: bitcode (raw, wrapped, multi-module or thin) or text. The bytes are not copied, and must not change. */
@SuppressWarnings("ArrayRecordComponent") // Modules are large, and are never compared.
public record IrModule(Origin origin, byte[] bytes) {}
