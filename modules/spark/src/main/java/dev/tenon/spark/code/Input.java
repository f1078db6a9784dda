package dev.tenon.spark.code;

import java.io.Serializable;

/** A file of a link line. */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes the bytes, or compares two inputs.
public record Input(String name, byte[] bytes) implements Serializable {}
