package dev.tenon.core.link;

import java.util.List;

/** An input that stands for other inputs. */
public record Script(List<Request> requests) implements Contents {
    /** What a script can ask for. */
    public enum Kind {
        FILE,
        LIBRARY,
        SEARCH_FOLDER,
        REFERENCE
    }

    /**
     * One line of a script.
     *
     * @param group requests with the same number above 0 form a group
     */
    public record Request(Kind kind, String name, boolean asNeeded, int group) {}
}
