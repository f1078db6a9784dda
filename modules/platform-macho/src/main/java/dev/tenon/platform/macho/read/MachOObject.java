package dev.tenon.platform.macho.read;

import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.object.SectionRole;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A relocatable object. Reading it settles its pieces, its names and its frames; code and relocations stay in place. */
public final class MachOObject implements ObjectFile {
    private static final String TLS_HELPER = "__tenon_tls_offset";

    private final SectionHeaders headers;
    private final Declarations declarations;
    private final MachOSections sections;
    private final MachOSymbols symbols;
    private final LinkerOptions options;
    private final ObjCMetadata objectiveC = new ObjCMetadata();
    private int tlsHelperEntry = -1;
    private boolean hasInitializer;
    private boolean hasEnumerated;
    private boolean hasThreadLocals;
    private int frames;
    private long zeroBytes;

    MachOObject(LoadCommands commands, boolean forStripping) {
        headers = new SectionHeaders(commands);
        SymbolRows rows = new SymbolRows(headers);
        Subsections pieces = new Subsections(headers, rows, forStripping);
        Places places = new Places(headers, rows, pieces);
        declarations = new Declarations(places);
        symbols = new MachOSymbols(places, declarations);
        sections =
                new MachOSections(headers, pieces, new Relocations(headers, pieces, rows.count), declarations.groups);
        options = LinkerOptions.parse(commands.linkerOptions);
        for (int section = 1; section < headers.count; section++) {
            noteContents(section);
        }
        readFrames(places);
        if (hasThreadLocals) {
            tlsHelperEntry = declarations.imply(TLS_HELPER, SymbolList.REFERENCE);
        }
        if (objectiveC.needsRegistering()) {
            sections.add(objectiveC.tableOfFunctions(declarations, symbols));
        }
    }

    private void noteContents(int section) {
        SectionRole role = headers.roles[section];
        hasEnumerated |= role == SectionRole.ENUMERATED;
        hasThreadLocals |= role.isThreadLocal();
        if (role == SectionRole.EH_FRAME
                && headers.sizes[section] > 0
                && headers.named(SectionRoles.EH_FRAME) != section) {
            throw headers.malformed(section, "it is the second section of that name");
        } else if (role != SectionRole.NONE && headers.sizes[section] > 0) {
            hasInitializer |= role.runsAtStartOrExit();
            zeroBytes += role == SectionRole.ZEROS ? headers.sizes[section] : 0;
            objectiveC.note(headers.names[section]);
        }
    }

    private void readFrames(Places places) {
        int section = headers.named(SectionRoles.EH_FRAME);
        DwarfFrames dwarf = null;
        if (headers.roles[section] == SectionRole.EH_FRAME) {
            int piece = places.pieces().first(section);
            dwarf = new DwarfFrames(places, section, sections.rows().decode(piece));
            DecodedSection decoded = dwarf.decoded();
            sections.setFrames(piece, decoded);
            frames = decoded.functions().size();
        }
        section = headers.named(SectionRoles.COMPACT_UNWIND);
        DecodedSection converted = section == 0 ? null : CompactUnwind.convert(places, section, dwarf);
        if (converted != null) {
            sections.add(converted);
            frames += converted.functions().size();
        }
    }

    /** This object as a link takes it: cut at every symbol, if unused code is to be left out. */
    public MachOObject forLink(boolean stripped) {
        objectiveC.checkCanBeRegistered(headers.commands.origin);
        return stripped && headers.commands.hasSubsections() ? new MachOObject(headers.commands, true) : this;
    }

    /** The entry of the helper that finds thread-locals, or -1. */
    public int tlsHelperEntry() {
        return tlsHelperEntry;
    }

    /** The symbols of the names of C++ types that are local to it. */
    public List<Integer> localTypeNames() {
        return declarations.localTypeNames;
    }

    public boolean hasObjectiveCMetadata() {
        return objectiveC.needsRegistering();
    }

    @Override
    public ObjectiveC objectiveC() {
        return objectiveC.kind();
    }

    @Override
    public ByteBuffer file() {
        return headers.file;
    }

    @Override
    public MachOSections sections() {
        return sections;
    }

    @Override
    public MachOSymbols table() {
        return symbols;
    }

    @Override
    public Machine machine() {
        return relocationTypes().machine();
    }

    @Override
    public MachOMachine relocationTypes() {
        return headers.commands.types;
    }

    @Override
    public int frames() {
        return frames;
    }

    @Override
    public long zeroBytes() {
        return zeroBytes + declarations.commonBytes;
    }

    @Override
    public boolean usesThreadLocals() {
        return hasThreadLocals;
    }

    @Override
    public boolean hasCommons() {
        return declarations.hasCommons;
    }

    @Override
    public Bound boundOf(int entry) {
        return Objects.requireNonNull(CNames.boundOf(declarations.list.names().get(entry)));
    }

    @Override
    public String format() {
        return MachO.FORMAT;
    }

    @Override
    public SymbolList symbols() {
        return declarations.list;
    }

    @Override
    public boolean hasInitializer() {
        return hasInitializer || objectiveC.needsRegistering();
    }

    @Override
    public boolean isEager() {
        return hasInitializer() || hasEnumerated;
    }

    @Override
    public List<String> dependentLibraries() {
        return options.libraries();
    }

    @Override
    public List<String> linkerOptions() {
        return options.others();
    }

    @Override
    public Description describe() {
        List<String> initializers = new ArrayList<>();
        for (int section = 1; section < headers.count; section++) {
            boolean atStart =
                    headers.roles[section].runsAtStartOrExit() || ObjCList.named(headers.names[section]) != null;
            if (atStart && headers.sizes[section] > 0) {
                initializers.add(headers.names[section]);
            }
        }
        return new Description("Mach-O object", machine().name(), initializers);
    }

    @Override
    public boolean definesLocally(String name) {
        return symbols.hasLocal(name);
    }
}
