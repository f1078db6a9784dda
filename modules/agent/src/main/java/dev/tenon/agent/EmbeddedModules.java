package dev.tenon.agent;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.URI;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The modules in the agent's jar: its own at the top, and each of Tenon's in a folder. */
final class EmbeddedModules implements ModuleFinder {
    private static final String DESCRIPTOR = "module-info.class";

    private final URI location;
    private final ZipFile jar;

    private final Map<String, ModuleReference> byName = new HashMap<>();

    EmbeddedModules(URI location) throws IOException {
        this.location = location;
        jar = new ZipFile(new File(location));
        for (ZipEntry entry : Collections.list(jar.entries())) {
            String name = entry.getName();
            if (name.endsWith(DESCRIPTOR)) {
                try (InputStream bytes = jar.getInputStream(entry)) {
                    ModuleDescriptor descriptor = ModuleDescriptor.read(bytes);
                    String folder = name.substring(0, name.length() - DESCRIPTOR.length());
                    byName.put(descriptor.name(), new Folder(descriptor, folder));
                }
            }
        }
    }

    Set<String> names() {
        return byName.keySet();
    }

    @Override
    public Optional<ModuleReference> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    @Override
    public Set<ModuleReference> findAll() {
        return Set.copyOf(byName.values());
    }

    private final class Folder extends ModuleReference implements ModuleReader {
        private final String folder;

        Folder(ModuleDescriptor descriptor, String folder) {
            super(descriptor, location);
            this.folder = folder;
        }

        @Override
        public ModuleReader open() {
            return this;
        }

        @Override
        public Optional<InputStream> open(String name) throws IOException {
            ZipEntry entry = jar.getEntry(folder + name);
            return entry == null ? Optional.empty() : Optional.of(jar.getInputStream(entry));
        }

        @Override
        public Optional<URI> find(String name) {
            return jar.getEntry(folder + name) == null
                    ? Optional.empty()
                    : Optional.of(URI.create("jar:" + location + "!/" + folder + name));
        }

        @Override
        public Stream<String> list() {
            return jar.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.startsWith(folder))
                    .map(name -> name.substring(folder.length()));
        }

        @Override
        public void close() {}
    }
}
