/** Links a function in the JVM that needs it, calls it, and unloads it. */
@NullMarked
package dev.tenon.spark.call;

import org.jspecify.annotations.NullMarked;
