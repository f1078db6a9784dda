/** Native functions for Apache Spark. Start at {@link dev.tenon.spark.NativeFunction}. The packages below are internal. */
@NullMarked
package dev.tenon.spark;

import org.jspecify.annotations.NullMarked;
