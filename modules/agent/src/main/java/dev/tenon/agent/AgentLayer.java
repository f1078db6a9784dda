package dev.tenon.agent;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Objects;

/**
 * Starts the agent in a module layer that neither sees the application nor is seen by it. The two copies of Tenon then
 * cannot meet, and the rights that the agent takes do not go to the class path.
 */
final class AgentLayer {
    private static final String HOOKS = "dev.tenon.agent.hook";

    private AgentLayer() {}

    static void start(Instrumentation instrumentation)
            throws IOException, URISyntaxException, ReflectiveOperationException {
        EmbeddedModules modules = new EmbeddedModules(AgentLayer.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Configuration configuration =
                ModuleLayer.boot().configuration().resolve(modules, ModuleFinder.of(), modules.names());
        ModuleLayer.Controller controller =
                ModuleLayer.defineModulesWithOneLoader(configuration, List.of(ModuleLayer.boot()), null);
        Module agent = controller.layer().findModule("dev.tenon.agent").orElseThrow();
        controller.addExports(agent, HOOKS, AgentLayer.class.getModule());
        Objects.requireNonNull(Class.forName(agent, HOOKS + ".Hooks"))
                .getMethod("install", Instrumentation.class)
                .invoke(null, instrumentation);
    }
}
