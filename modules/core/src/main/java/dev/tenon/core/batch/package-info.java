/** One link: finds the units that a lookup needs, has them linked together, and publishes all of them or none. */
package dev.tenon.core.batch;
