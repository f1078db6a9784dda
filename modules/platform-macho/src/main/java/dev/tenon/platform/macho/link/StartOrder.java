package dev.tenon.platform.macho.link;

import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.LinkGraph;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.layout.StartStep.Action;
import dev.tenon.platform.macho.read.SectionRoles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The pass that gives a part its steps to take at start, in dyld's order: all pointers to initializers, then all
 * offsets. Terminators are registered after both, so they run before the destructors that those have registered.
 */
final class StartOrder implements LinkPass {
    private @Nullable PartLink link;

    private record Piece(PlacedObject owner, GraphSection section) {}

    void planFor(PartLink placed) {
        link = placed;
    }

    @Override
    public void run(LinkGraph graph) {
        PartLink part = Objects.requireNonNull(link);
        List<Piece> pointers = new ArrayList<>();
        List<Piece> offsets = new ArrayList<>(0);
        List<Piece> terminators = new ArrayList<>(0);
        List<GraphObject> objects = graph.objects();
        for (int i = 0; i < objects.size(); i++) {
            PlacedObject placed = part.objects.get(i);
            for (GraphSection section :
                    placed.object.hasInitializer() ? objects.get(i).sections() : List.<GraphSection>of()) {
                if (section.isLive() && placed.sections.role(section.index()).runsAtStartOrExit()) {
                    List<Piece> kind =
                            switch (placed.sections.placement(section.index()).output()) {
                                case SectionRoles.INIT_POINTERS -> pointers;
                                case SectionRoles.INIT_OFFSETS -> offsets;
                                default -> terminators;
                            };
                    kind.add(new Piece(placed, section));
                }
            }
        }
        planArrays(part, pointers, Action.CALL_EACH);
        for (Piece piece : offsets) {
            ByteBuffer entries = ByteBuffer.wrap(piece.section().contents()).order(ByteOrder.LITTLE_ENDIAN);
            while (entries.hasRemaining()) {
                part.plan(Action.CALL, piece.owner(), part.memory.imageBase() + entries.getInt(), 0);
            }
        }
        planArrays(part, terminators, Action.AT_EXIT_EACH);
    }

    private static void planArrays(PartLink part, List<Piece> arrays, Action action) {
        for (Piece piece : arrays) {
            part.plan(
                    action,
                    piece.owner(),
                    piece.section().address().orElseThrow(),
                    piece.section().size());
        }
    }
}
