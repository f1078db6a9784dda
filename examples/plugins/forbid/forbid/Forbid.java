package forbid;

import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.GraphRelocation;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.LinkGraph;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import java.util.ArrayList;
import java.util.List;

/**
 * Fails a link whose live code refers to one of the functions that its argument lists, and says where.
 *
 * <pre>
 * javac -p jlink-image/target/jars -d classes $(find examples/plugins/forbid -name '*.java')
 * jar cf forbid.jar -C classes .
 * ./tenon link --plugin forbid.jar=strcpy,system main.o libvendor.a
 * </pre>
 */
public final class Forbid implements Plugin {
    @Override
    public String id() {
        return "forbid";
    }

    @Override
    public void install(PluginContext context) {
        String names = context.argument().isEmpty() ? "gets,strcpy,strcat,sprintf" : context.argument();
        List<String> forbidden = List.of(names.split(","));
        context.addPass("forbid", LinkPass.Stage.AFTER_PRUNING, graph -> check(graph, forbidden));
    }

    private static void check(LinkGraph graph, List<String> forbidden) {
        List<String> uses = new ArrayList<>();
        for (GraphObject object : graph.objects()) {
            // Most objects mention none of the names, and then no relocation need be looked at.
            if (forbidden.stream().anyMatch(name -> object.symbol(name).isPresent())) {
                object.sections().forEach(section -> findUses(object, section, forbidden, uses));
            }
        }
        if (!uses.isEmpty()) {
            throw new IllegalStateException(String.join("; ", uses));
        }
    }

    private static void findUses(GraphObject object, GraphSection section, List<String> forbidden, List<String> uses) {
        for (GraphRelocation relocation : section.relocations()) {
            String target = relocation.target().name();
            if (relocation.target().isGlobal() && forbidden.contains(target)) {
                uses.add("%s:(%s+0x%x) uses %s".formatted(object.name(), section.name(), relocation.offset(), target));
            }
        }
    }
}
