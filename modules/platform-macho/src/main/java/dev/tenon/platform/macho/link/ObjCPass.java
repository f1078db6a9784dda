package dev.tenon.platform.macho.link;

import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.LinkGraph;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.host.NativeHost;
import dev.tenon.jitlink.link.ObjectImage;
import dev.tenon.jitlink.link.PlacedObject;
import dev.tenon.platform.macho.read.MachOObject;
import dev.tenon.platform.macho.read.ObjCFunction;
import dev.tenon.platform.macho.read.ObjCList;
import dev.tenon.platform.macho.runtime.ObjCImage;
import dev.tenon.platform.macho.runtime.ObjCRegistration;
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
record ObjCPass(NativeHost host, List<PlacedObject> placed) implements LinkPass {
    private record Step(
            ObjCImage image, ObjCList list, long address, long size, ObjCRegistration registration, ObjectImage memory)
            implements Runnable {
        @Override
        public void run() {
            if (list == ObjCList.CLASSES || list == ObjCList.CATEGORIES || list == ObjCList.PROTOCOLS) {
                memory.keepForGood(); // A runtime cannot be made to forget them.
            }
            for (long entry = address; entry + Long.BYTES <= address + size; entry += Long.BYTES) {
                registration.register(list, image, entry);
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
                    if (step.list() == list) {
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
        ObjCImage image = new ObjCImage(host, origin, functions, info);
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
