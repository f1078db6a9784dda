package dev.tenon.core.input;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.net.URL;

/** Finds a file in a jar that has a folder for each host. */
public final class HostResources {
    private HostResources() {}

    /** No module hides the folder, since a classifier has a hyphen and so names no package. */
    public static URL find(Class<?> owner, String path, String classifier) {
        String ownersFolder = owner.getPackageName().isEmpty()
                ? "/"
                : "/" + owner.getPackageName().replace('.', '/') + "/";
        String absolute = path.startsWith("/") ? path : ownersFolder + path;
        int name = absolute.lastIndexOf('/');
        if (name == absolute.length() - 1) {
            throw new IllegalArgumentException("'" + path + "' does not end in a file's name");
        }
        String wanted = absolute.substring(0, name + 1) + classifier + absolute.substring(name);
        URL resource = owner.getResource(wanted);
        if (resource == null) {
            throw Origin.of(wanted)
                    .error(
                            Problem.Kind.UNREADABLE_INPUT,
                            owner.getName() + " has no such resource",
                            "hint: the jar needs a build for this host, which is " + classifier);
        }
        return resource;
    }
}
