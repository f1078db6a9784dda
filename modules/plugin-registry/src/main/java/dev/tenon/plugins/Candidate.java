package dev.tenon.plugins;

import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Plugin;

/**
 * A plugin that has been found, and not yet installed.
 *
 * @param origin as it is listed
 * @param place its file, if it has one, for messages
 */
record Candidate(Plugin plugin, Manifest manifest, PluginCode code, String origin, Origin place, String argument) {}
