package dev.tenon.core.line;

import dev.tenon.core.InputOption;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.input.InputExpander;
import dev.tenon.core.input.InputReader;
import dev.tenon.core.input.Piece;
import dev.tenon.core.input.Platforms;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.LibraryRules.MemberOrder;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.support.Options;
import dev.tenon.core.support.Options.ForInput;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A link line of {@link ToyFormat}'s objects, with no host: names are resolved, and nothing is ever linked. */
public final class ToyLibrary {
    private final Namespace library;
    private final LinkLine line;

    public ToyLibrary(MemberOrder order, LibraryOption... options) {
        Host host = answering(
                Host.class,
                Map.of("nativeFormat", _ -> ToyFormat.NAME, "demangle", name -> name[0], "isIsolated", _ -> false));
        ObjectPlatform platform = answering(
                ObjectPlatform.class,
                Map.of("format", _ -> ToyFormat.NAME, "memberOrder", _ -> order, "adapt", read -> read[0]));
        Platforms platforms = new Platforms(Platforms.ownHost(List.of(() -> host)), List.of(platform));
        SessionCore session = new SessionCore(platforms, new InputReader(Compiler.Settings.DEFAULT), null, null);
        library = new Namespace(session, null, "toy", Options.forLibrary(options), false);
        LinkLine.attachTo(library);
        line = LinkLine.of(library);
    }

    /** Has these methods and the interface's default ones. Any other fails, which shows that no host is needed. */
    private static <T> T answering(Class<T> type, Map<String, Function<Object[], Object>> methods) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (methods.containsKey(method.getName())) {
                return methods.get(method.getName()).apply(arguments);
            }
            return InvocationHandler.invokeDefault(proxy, method, arguments);
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    public AddedInput object(String name, String words, InputOption... options) {
        InputExpander read = new InputExpander(library.format);
        read.input(Input.of(Origin.of(name), ToyFormat.object(words)), ForInput.of(options));
        return append(name, read.pieces(), options);
    }

    /** Each member is its name, an equals sign and its words. */
    public AddedInput archive(String name, List<String> members, InputOption... options) {
        Archive archive = new ToyArchive(name, members);
        Piece piece = new Piece(Origin.of(name), ToyFormat.NAME, archive, archive.index(), ForInput.of(options));
        return append(name, List.of(piece), options);
    }

    private AddedInput append(String name, List<Piece> pieces, InputOption... options) {
        AddedInput input = new AddedInput(library, name, ForInput.of(options), List.of(), List.of());
        line.append(input, pieces, null);
        return input;
    }

    private record ToyArchive(String name, List<String> texts) implements Archive {
        @Override
        public Index index() {
            NameList names = new NameList(ByteBuffer.allocate(0), 0);
            List<Long> keys = new ArrayList<>();
            for (long key : members()) {
                SymbolList symbols = ((Definitions) new ToyFormat().read(member(key))).symbols();
                for (int entry = 0; entry < symbols.count(); entry++) {
                    if (SymbolList.isDefinition(symbols.flags(entry))) {
                        names.add(symbols.names(), entry);
                        keys.add(key);
                    }
                }
            }
            return new Index(names, keys.stream().mapToLong(Long::longValue).toArray());
        }

        @Override
        public long[] members() {
            return LongStream.range(0, texts.size()).toArray();
        }

        @Override
        public Input member(long key) {
            String[] member = texts.get((int) key).split("=", 2);
            return Input.of(new Origin(name, member[0]), ToyFormat.object(member[1]));
        }
    }

    /** Takes an input out, as a close does. */
    public void remove(AddedInput input) {
        settled(() -> {
            for (LinkUnit unit : line.unitsOf(input)) {
                line.resolver.noteClosing(unit);
                line.roster.expel(unit);
            }
            line.remove(input);
            line.roster.recover();
            line.roster.dropUnreachedMembers();
            return input;
        });
    }

    /** The unit whose definition of a name wins, or empty. */
    public String winnerOf(String name) {
        return settled(() -> {
            int id = library.table.names.find(name);
            return id >= 0 && library.table.definer(id) != null
                    ? library.table.definer(id).name()
                    : "";
        });
    }

    /** The same, from an archive if need be, as for a lookup. */
    public String demand(String name) {
        return settled(
                () -> line.archives.demand(library.table.names.find(name)).name());
    }

    public boolean exports(String name) {
        return settled(() -> library.exports(library.exportedId(name)));
    }

    /** Whether the table has the name at all, even as a reference. */
    public boolean knows(String name) {
        return library.table.names.find(name) >= 0;
    }

    /** The objects and the members that have been extracted, in the order in which their initializers would run. */
    public List<String> linkOrder() {
        return settled(() -> library.units.all.stream()
                .sorted(LinkUnit.LINK_ORDER)
                .map(LinkUnit::name)
                .toList());
    }

    private <T> T settled(Supplier<T> question) {
        library.lock.lock();
        try {
            line.archives.settle();
            return question.get();
        } finally {
            library.lock.unlock();
        }
    }
}
