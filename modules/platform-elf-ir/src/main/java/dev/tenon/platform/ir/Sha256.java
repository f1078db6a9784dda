package dev.tenon.platform.ir;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** A class of its own, so that java.security is loaded only if there are helpers or plugins. */
final class Sha256 {
    private Sha256() {}

    static byte[] of(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
