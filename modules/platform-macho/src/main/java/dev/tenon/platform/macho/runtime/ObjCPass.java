package dev.tenon.platform.macho.runtime;

import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.LinkGraph;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.host.Executor;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.platform.macho.read.MachOObject;
import dev.tenon.platform.macho.read.ObjCFunction;
import dev.tenon.platform.macho.read.ObjCList;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The pass that gathers Objective-C's lists, and has them registered at start. Each kind is done for all the objects
 * before the next, as the runtime does it for the objects of one image.
 */
record ObjCPass(Executor executor, List<PlacedObject> placed) implements LinkPass {
    /** Registers one list. If that is interrupted, running it again goes on at the entry that failed. */
    private static final class Step implements Runnable {
        final ObjCList list;
        private final ObjCImage image;
        private final ObjCRegistration registration;
        private final ObjectImage memory;
        private final long end;
        private long next;

        Step(
                ObjCImage image,
                ObjCList list,
                long address,
                long size,
                ObjCRegistration registration,
                ObjectImage memory) {
            this.image = image;
            this.list = list;
            this.registration = registration;
            this.memory = memory;
            next = address;
            end = address + size;
        }

        @Override
        public void run() {
            if (list == ObjCList.CLASSES || list == ObjCList.CATEGORIES || list == ObjCList.PROTOCOLS) {
                memory.keepForGood(); // A runtime cannot be made to forget them.
            }
            for (; next + Long.BYTES <= end; next += Long.BYTES) {
                registration.register(list, image, next);
            }
        }
    }

    @Override
    public void run(LinkGraph graph) {
        ObjCRegistration registration = new ObjCRegistration();
        List<GraphObject> objects = graph.objects();
        Map<GraphObject, List<Step>> steps = new LinkedHashMap<>();
        for (int i = 0; i < objects.size(); i++) {
            if (((MachOObject) placed.get(i).object).hasObjectiveCMetadata()) {
                steps.put(objects.get(i), stepsOf(objects.get(i), placed.get(i), registration));
            }
        }
        for (ObjCList list : ObjCList.values()) {
            for (Map.Entry<GraphObject, List<Step>> object : steps.entrySet()) {
                for (Step step : object.getValue()) {
                    if (step.list == list) {
                        object.getKey().atStart(step);
                    }
                }
            }
        }
    }

    private List<Step> stepsOf(GraphObject object, PlacedObject owner, ObjCRegistration registration) {
        long functions = 0;
        long info = 0;
        for (GraphSection section : object.sections()) {
            if (section.name().equals(ObjCFunction.TABLE)) {
                functions = section.address().orElse(0);
            } else if (section.name().endsWith(",__objc_imageinfo") && section.size() >= Long.BYTES) {
                info = section.address().orElse(0);
            }
        }
        Origin origin = owner.unit.origin();
        if (functions == 0 || info == 0) {
            throw origin.malformed("has Objective-C metadata, and no __objc_imageinfo");
        }
        ObjCImage image = new ObjCImage(executor, new ObjCTables(executor), origin, functions, info);
        List<Step> steps = new ArrayList<>();
        for (GraphSection section : object.sections()) {
            ObjCList list = section.address().isPresent() ? ObjCList.named(section.name()) : null;
            if (list != null && section.kind() != GraphSection.Kind.DATA) {
                throw origin.malformed("its " + section.name() + " is not writable data");
            } else if (list != null) {
                steps.add(new Step(
                        image, list, section.address().orElseThrow(), section.size(), registration, owner.image()));
                registration.expect(
                        list,
                        image,
                        ByteBuffer.wrap(section.contents())
                                .order(ByteOrder.LITTLE_ENDIAN)
                                .asLongBuffer());
            }
        }
        return steps;
    }
}
