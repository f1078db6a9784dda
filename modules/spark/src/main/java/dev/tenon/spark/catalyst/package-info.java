/** All that depends on Spark's internals: expressions, plans, the registry of functions and the block manager. */
@NullMarked
package dev.tenon.spark.catalyst;

import org.jspecify.annotations.NullMarked;
