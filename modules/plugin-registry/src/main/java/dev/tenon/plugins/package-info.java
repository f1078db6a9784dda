/**
 * The registry. A source becomes {@link dev.tenon.plugins.Candidate}s, a {@link dev.tenon.plugins.Load} installs them,
 * and each is then an {@link dev.tenon.plugins.Installed} until its last hold ends.
 *
 * <p>Loads take turns under one lock, which is held while plugins are installed. The registry's monitor guards the list
 * of active plugins, and no plugin's code runs under it. A link takes neither.
 */
package dev.tenon.plugins;
