package dev.tenon.tests.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/** Marks a test of the JVM's own process, which the second run of the API's tests, in isolated sessions, leaves out. */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Tag("in-process")
@interface InProcess {
    /** What of that process it needs. */
    String value();
}
