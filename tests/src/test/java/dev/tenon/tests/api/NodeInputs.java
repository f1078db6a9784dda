package dev.tenon.tests.api;

import dev.tenon.core.Library;
import dev.tenon.core.Unit;
import dev.tenon.tests.support.Workshop;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Makes the input for any node of the {@link Model}, by patching names and a number into a few compiled ones. */
final class NodeInputs {
    static final int MAX_REFERENCES = 2;

    private static final String SOURCE = """
            int hook(int);
            unsigned fn_b(int), fn_c(int);
            static volatile union { char text[4]; int value; } id = {"ID??"};
            static int calls;
            #if EAGER
            __attribute__((constructor)) static void start(void) { hook(id.value); }
            __attribute__((destructor)) static void stop(void) { hook(-id.value); }
            #endif
            unsigned fn_a(int depth) {
                unsigned hash = id.value * 31 + ++calls;
                if (REFERENCES > 0 && depth) hash = hash * 31 + fn_b(depth - 1);
                if (REFERENCES > 1 && depth) hash = hash * 31 + fn_c(depth - 1);
                return hash;
            }
            """;

    private final Map<Model.Form, List<byte[]>> templates = new EnumMap<>(Model.Form.class);

    NodeInputs(Workshop shop) {
        for (int references = 0; references <= MAX_REFERENCES; references++) {
            String count = "-DREFERENCES=" + references;
            Path plain = shop.c("plain", SOURCE, count);
            keep(Model.Form.OBJECT, plain);
            keep(Model.Form.GENERATED, plain);
            keep(Model.Form.MEMBER, shop.archive("lib" + references + ".a", plain));
            keep(Model.Form.EAGER_OBJECT, shop.c("eager", SOURCE, count, "-DEAGER"));
        }
    }

    private void keep(Model.Form form, Path file) {
        templates.computeIfAbsent(form, _ -> new ArrayList<>()).add(SessionFixture.bytes(file));
    }

    static String spell(int name) {
        return "f%03d".formatted(name);
    }

    Unit add(Library library, Model.Node node) {
        return switch (node.form) {
            case BROKEN -> library.add(Generator.of(spell(node.name), owed -> owed.fail(new Exception("broken"))));
            case GENERATED -> library.add(Generator.of(spell(node.name), owed -> owed.supplyObject(bytesOf(node))));
            default -> library.add("#" + node.id, bytesOf(node));
        };
    }

    private byte[] bytesOf(Model.Node node) {
        String text = new String(templates.get(node.form).get(node.references.size()), StandardCharsets.ISO_8859_1);
        text = text.replace("fn_a", spell(node.name));
        for (int i = 0; i < node.references.size(); i++) {
            text = text.replace("fn_" + (char) ('b' + i), spell(node.references.get(i)));
        }
        String id = String.valueOf(
                new char[] {(char) (node.id & 0xff), (char) (node.id >> 8 & 0xff), (char) (node.id >> 16), 0});
        return text.replace("ID??", id).getBytes(StandardCharsets.ISO_8859_1);
    }
}
