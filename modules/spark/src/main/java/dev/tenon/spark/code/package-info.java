/** What a function is, and how the driver turns its inputs into the code that travels. */
@NullMarked
package dev.tenon.spark.code;

import org.jspecify.annotations.NullMarked;
