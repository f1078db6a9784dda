package dev.tenon.tests.api;

import dev.tenon.core.PluginSource;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import java.util.function.Consumer;

/** Lets a test load a plugin that is one lambda. */
abstract class PluginFixture extends SessionFixture {
    final void load(String id, Consumer<PluginContext> installation) {
        session.plugins().load(PluginSource.of(new Plugin() {
            @Override
            public String id() {
                return id;
            }

            @Override
            public void install(PluginContext context) {
                installation.accept(context);
            }
        }));
    }
}
