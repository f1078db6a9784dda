package dev.tenon.platform.ir;

import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What is changed of LLVM's standard pipeline: the plugins in their order, and LLVM's own options. */
record Passes(List<PluginFile> plugins, List<String> options) {
    static final Passes STANDARD = new Passes(List.of(), List.of());

    boolean areStandard() {
        return plugins.isEmpty() && options.isEmpty();
    }

    Passes withoutPaths() {
        List<PluginFile> nameless = new ArrayList<>();
        for (PluginFile plugin : plugins) {
            nameless.add(new PluginFile("", plugin.digest(), plugin.isPolly(), plugin.needed()));
        }
        return new Passes(nameless, options);
    }

    /** For a message, such as "the pass plugin x.so and the option -polly". */
    String describe() {
        List<String> parts = new ArrayList<>();
        plugins.forEach(plugin -> parts.add("the pass plugin " + plugin.path()));
        options.forEach(option -> parts.add("the option " + option));
        return String.join(" and ", parts);
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeInt(plugins.size());
        for (PluginFile plugin : plugins) {
            plugin.writeTo(out);
        }
        Request.writeTexts(out, options);
    }
}
